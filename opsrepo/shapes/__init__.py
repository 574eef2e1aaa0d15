"""Shapes with named dimensions, such as x=M,N and gamma=N: what they mean, and how they are written."""
