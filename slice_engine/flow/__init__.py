"""Follow names and values through one block of code, and outline what it defines and calls."""
