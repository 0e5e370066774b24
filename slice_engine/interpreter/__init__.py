"""Execute source on what is known of the values, without running or importing any of it."""
