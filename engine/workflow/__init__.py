"""The steps from a recording to a restored project, shared by the editor, studies and the command line."""
