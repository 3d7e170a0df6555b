"""Finds every mention that could bear on a code or a size. Aims for recall."""
