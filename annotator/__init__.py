"""Reads pathology reports and suggests cancer registry codes for people to confirm."""
