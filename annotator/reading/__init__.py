"""File to pages, to words with boxes, to text."""
