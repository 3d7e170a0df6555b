"""The report itself: the scan and its text, with marks on both."""
