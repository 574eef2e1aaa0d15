"""Which lines of an operator's sources ran."""
