"""Inputs derived from a contract: just inside each condition, just outside it, and merely valid."""
