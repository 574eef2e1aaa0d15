"""The bugs that planted_bugs.py plants, in one module for each operator."""
