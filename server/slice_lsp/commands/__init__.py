"""The `slice.*` commands. Each gives a job to a worker, and then shows or applies its result."""
