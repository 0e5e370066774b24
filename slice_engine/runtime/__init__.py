"""What runs code: the sandbox and the models."""
