"""What the server knows: the open documents, the project and the settings."""
