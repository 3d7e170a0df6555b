"""Plain typed values and registry rules. No I/O."""
