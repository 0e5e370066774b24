"""What a user asks for: generate, guard, document, probe, and run examples."""
