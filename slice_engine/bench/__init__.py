"""`slice bench`: run methods over tasks, and score the functions that they write."""
