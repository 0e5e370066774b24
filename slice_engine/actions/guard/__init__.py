"""Decide which guards a function lacks, try them, and put them in."""
