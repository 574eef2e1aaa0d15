"""Runs steps through doit, and skips those whose results are known."""
