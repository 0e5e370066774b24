"""Slow work, in a process of its own. `lanes` starts that process, and `jobs` runs in it."""
