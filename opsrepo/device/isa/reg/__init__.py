"""Register-level programming. docs/registers.md says how a tape is executed."""
