"""The reasons to hold a guard back."""
