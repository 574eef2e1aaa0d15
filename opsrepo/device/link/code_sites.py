"""The source lines of addresses in a kernel's code."""

import itertools
from collections.abc import Callable, Sequence
from functools import cached_property

from opsrepo.device.link.code import Code
from opsrepo.device.values import Site

_OURS = ("opsrepo/sdk/", "opsrepo/toolkit/", "opsrepo/generated/", "/usr/include/", "/usr/lib/", "/include/c++/")


class LateSite(Site):
    """A site that is looked up when somebody asks, because that starts a process, and most are never shown."""

    find: Callable[[], Site]

    @cached_property
    def _found(self) -> Site:
        return self.find()

    @property
    def file(self) -> str:
        return self._found.file

    @property
    def line(self) -> int:
        return self._found.line


def calling_site(library: Code, return_address: int, otherwise: Site) -> Site:
    def find() -> Site:
        if return_address not in library.callers:
            library.callers[return_address] = next(iter(operator_sites(library, [return_address - 1])), None)
        return library.callers[return_address] or otherwise

    site = LateSite("", return_address)
    site.find = find
    return site


def operator_sites(library: Code, addresses: Sequence[int]) -> list[Site]:
    """Innermost first, and without the toolkit's own lines."""
    from opsrepo.device.link.source_lines import source_frames

    by_file = itertools.groupby(filter(None, map(library.locate, addresses)), key=lambda place: place[0])
    frames = (each for file, places in by_file for each in source_frames(file, [offset for _, offset in places]))
    lines = (line for inlined in frames for line in inlined)
    sites = (Site(line.file, line.line) for line in lines if not any(part in line.file for part in _OURS))
    return list(dict.fromkeys(sites))
