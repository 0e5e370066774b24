"""What is known of compiled code, by qualified name."""
