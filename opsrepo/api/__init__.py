"""Call operators from Python, with NumPy arrays in and out. See docs/reference/python-api.md."""

from opsrepo.api.arrays import Nz, Spec
from opsrepo.api.errors import FindingsError, FindingWarning, Refused
from opsrepo.api.graph import Graph
from opsrepo.api.operator import Operator, TilingResult
from opsrepo.api.workbench import Workbench, open

__all__ = [
    "FindingWarning",
    "FindingsError",
    "Graph",
    "Nz",
    "Operator",
    "Refused",
    "Spec",
    "TilingResult",
    "Workbench",
    "open",
]
