"""A page image to words with boxes."""
