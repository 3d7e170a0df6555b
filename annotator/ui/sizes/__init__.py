"""The pathologist's panel: lesion sizes, one span at a time."""
