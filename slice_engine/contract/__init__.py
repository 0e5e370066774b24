"""Conditions as values, with their words and their one meaning. Nothing here parses prose."""
