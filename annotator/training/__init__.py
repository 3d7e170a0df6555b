"""Labels to a new model version, and the gate that compares it with the old."""
