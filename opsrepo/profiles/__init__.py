"""Presents the profile of a launch: a summary, a page, a trace, msProf's tables, and a comparison of two."""
