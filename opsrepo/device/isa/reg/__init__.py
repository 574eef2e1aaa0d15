"""Register-level programming. docs/reference/registers.md says how a tape is executed."""
