"""The patient: their reports, tumours, lesion table and colorectal status."""
