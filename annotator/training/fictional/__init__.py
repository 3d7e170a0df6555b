"""Fictional, model-labelled reports: training text for what the real reports lack."""
