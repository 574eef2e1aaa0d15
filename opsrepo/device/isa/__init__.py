"""The instruction set, a family to a file. Every module here is imported; see docs/internals/device.md."""
