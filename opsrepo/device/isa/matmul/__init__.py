"""The Matmul API. docs/matmul.md says how its parts fit together."""
