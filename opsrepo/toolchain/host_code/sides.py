"""Sorts the functions of a program's source into the device's and the host's."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from opsrepo.toolchain.host_code.assembly import Assembly, Symbol
from opsrepo.toolchain.host_code.outline import Outline
from opsrepo.toolchain.host_code.rules import LAMBDA, last_name, plain_name


class Sides:
    """Lambdas, constexpr functions, `__host__ __aicore__` and what the compiler writes are on neither."""

    def __init__(
        self, assembly: Assembly, outline: Outline, root: Path, demangle: Callable[[Sequence[str]], list[str]]
    ) -> None:
        own_files = {file for file, _ in outline.lines()}
        is_own = functools.cache(lambda file: os.path.realpath(root / file) in own_files)
        symbols = {name: assembly.symbol(name) for name in assembly.functions() if not LAMBDA.search(name)}
        own = {name: each for name, each in symbols.items() if each and each.place and is_own(each.place.file)}
        names = dict(zip(own, (last_name(plain_name(each)) for each in demangle([*own])), strict=True))
        marked = outline.names_with("no_instrument_function") - outline.names_with("opsrepo_host|constexpr")
        written = {each.name for each in outline.definitions if each.body < each.end and not each.is_marked}
        self.device_only = [name for name, each in own.items() if not each.is_unmarked and names[name] in marked]
        """The kernels are among them."""
        self.host_only: dict[str, Symbol] = {
            name: each for name, each in own.items() if each.is_unmarked and names[name] in written
        }
