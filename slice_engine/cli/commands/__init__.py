"""One module for each command. Its `run` takes the options and the console, and returns the status."""
