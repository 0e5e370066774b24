"""What does this function refuse? Run it on symbols, and put its checks as conditions."""
