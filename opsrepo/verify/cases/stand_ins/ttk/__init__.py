"""opsrepo's stand-in for ttk, the vendor's test kit. It holds only the helpers that references use."""
