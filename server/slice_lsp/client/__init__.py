"""What the server sends to the editor: questions, edits, prompts and its status."""
