"""The layers below the documented interface, which take raw pointers."""
