"""Result folders: the same files from the command line, from a batch and from Slicer."""
