"""Slow work, in a process of its own. `job_queue` starts that process, and `jobs` runs in it."""
