"""Counts and estimated times of a launch."""
