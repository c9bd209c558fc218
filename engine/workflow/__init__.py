"""The steps from a recording to a restored project, which the window, a study and the terminal all run."""
