"""One decision for each condition: guard it, it is enforced, or it is held back."""
