"""The steps that prepare a run: examples, unit tests, and the operators that they call."""
