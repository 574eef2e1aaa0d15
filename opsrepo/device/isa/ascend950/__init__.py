"""What ascend950 adds to the classic API. Kernels for the other SoCs do not see these declarations."""
