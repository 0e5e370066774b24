"""Run examples and candidates in a confined child process."""
