"""How `slice check` filters and prints its findings."""
