"""Labels in and results out, in the formats that registries use."""
