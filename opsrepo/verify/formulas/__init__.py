"""A library of references in NumPy, each named after what it computes. docs/reference/survey.md has the conventions."""
