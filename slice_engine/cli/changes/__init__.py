"""How `generate`, `guard` and `document` report and write their changes."""
