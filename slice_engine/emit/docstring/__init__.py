"""Write conditions into a docstring, in its own style, and only by adding to it."""
