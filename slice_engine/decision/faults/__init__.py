"""Faults that one function shows by itself: dead checks, wrong messages and wrong defaults."""
