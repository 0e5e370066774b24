"""Stage 3: write guards, screen them, and recognise the checks that are already there."""
