"""Queues, flags and barriers, within a core and between cores."""
