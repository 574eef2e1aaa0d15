"""Compiles the parts of an operator that run on the host: definition, tiling, inference, aclnn and AI CPU code."""
