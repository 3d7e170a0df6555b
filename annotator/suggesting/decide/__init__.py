"""Ranks the candidate codes of each field, and explains the choice."""
