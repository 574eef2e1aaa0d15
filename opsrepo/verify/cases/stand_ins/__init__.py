"""Packages that golden.py files import, and that no package index has. An installed one wins."""
