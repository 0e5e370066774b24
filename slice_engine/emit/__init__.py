"""Write a contract out: as guards, as docstring text, or as tests."""
