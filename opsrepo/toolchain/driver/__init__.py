"""The toolkit's `bisheng`: CANN's compiler, as a driver over the host's."""
