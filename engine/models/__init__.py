"""The neural networks, their weights on disk, and the choice of device to run them on."""
