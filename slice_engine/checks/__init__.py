"""What `slice check` and the editor report: one file for each finding code."""
