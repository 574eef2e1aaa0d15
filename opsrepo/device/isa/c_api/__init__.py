"""The C API: the other families' planners under the `asc_` signatures. It is imported only for kernels that use it."""
