"""Calls operators' code in the device process: tiling, inference, AI CPU kernels and TBE DSL functions."""
