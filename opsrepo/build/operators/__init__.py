"""The steps that build an operator's libraries."""
