"""The code and term tables in resources/, with a registry's own additions."""
