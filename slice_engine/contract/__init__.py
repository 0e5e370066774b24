"""Conditions as typed values, and the two readers that find them in prose."""
