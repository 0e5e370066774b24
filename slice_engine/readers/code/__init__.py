"""Read the checks that a function's own code makes."""
