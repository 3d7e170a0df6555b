"""Worker processes: progress, cancel and time limits."""
