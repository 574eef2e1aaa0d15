"""What the scalar unit does, and the state of the core."""
