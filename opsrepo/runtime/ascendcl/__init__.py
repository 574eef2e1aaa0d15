"""Serves the calls of libascendcl and libnnopbase: devices, memory, streams, launches and aclnn functions."""
