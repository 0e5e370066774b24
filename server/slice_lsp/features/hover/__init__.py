"""Hover: `target` finds the callable under the cursor, and `markdown` writes out its contract."""
