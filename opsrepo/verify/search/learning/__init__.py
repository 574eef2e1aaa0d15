"""Finds out how the shapes, attributes and values of an operator relate, where nothing declares that."""
