"""The list of reports, with its search, filters and order."""
