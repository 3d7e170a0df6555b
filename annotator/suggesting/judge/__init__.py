"""Scores each mention in its context: a quick skim of all, then the transformer."""
