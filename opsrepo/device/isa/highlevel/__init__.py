"""The high-level APIs. Each is one instruction here, though many on the chip; see docs/reference/high-level-api.md."""
