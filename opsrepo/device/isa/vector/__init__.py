"""The vector unit's basic instructions."""
