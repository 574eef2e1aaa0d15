"""The limit that `ulimit -v` puts on a process's addresses."""

import resource

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.sizes import binary_size
from opsrepo.model.soc import GIB, MIB

RAISE_LIMIT = "Raise the limit that `ulimit -v` shows."
_LEAST_LIMIT = GIB
_SHARE = 8
"""Device memory takes an eighth. A program maps it twice, `check` maps four devices, and stacks need the rest."""


class OutOfAddresses(OpsrepoError):
    """This says nothing about the kernel that was running."""

    def __init__(self, wanted: str) -> None:
        super().__init__(f"cannot reserve addresses for {wanted}. {RAISE_LIMIT}")


def most_device_memory() -> int | None:
    """None if there is no limit."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return None
    if limit < _LEAST_LIMIT:
        needed, allowed = binary_size(_LEAST_LIMIT), binary_size(limit)
        raise OpsrepoError(f"the device needs {needed} of addresses, but may use only {allowed}. {RAISE_LIMIT}")
    return limit // _SHARE // MIB * MIB
