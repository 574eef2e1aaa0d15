"""The Matmul API. docs/reference/matmul.md says how its parts fit together."""
