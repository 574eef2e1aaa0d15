"""The operators that come with the toolkit, in NumPy. Importing this fills the tables of opdev/table.py."""

from opsrepo.runtime.opdev.built_in import (  # noqa: F401
    elementwise,
    formats,
    indexing,
    movement,
    ordering,
    padding,
    random,
    reductions,
    views,
)
