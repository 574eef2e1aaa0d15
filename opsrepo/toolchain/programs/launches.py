"""Turns kernel<<<blocks, bytes, stream>>>(...) into the C++ of sdk/program/include/opsrepo/program.h."""

import functools
import re
from collections.abc import Sequence

from opsrepo.codegen.render import c_string
from opsrepo.toolchain.cpp_text import KernelLaunch, join_template_arguments, rewrite_launches, split_arguments
from opsrepo.toolchain.kernels.simt_functions import PURE_SIMT

NAMED_LAUNCHERS = "opsrepo/named_launchers.h"
"""Precedes the sources of an ascendc_library."""
_FILE_CHANGE = re.compile(r'^(?=# \d+ ".*" [12]\b)', re.MULTILINE)
_LINE_MARKER = re.compile(r'^# \d+ ".*$', re.MULTILINE)


def with_launch_calls(preprocessed: str, flags: Sequence[str] = ()) -> str:
    """`flags` are those of the compilation."""
    call = functools.partial(_launch_call, "OnGrid" if PURE_SIMT in flags else "OnStream", NAMED_LAUNCHERS in flags)
    return "".join(rewrite_launches(piece, call, "\n") for piece in _FILE_CHANGE.split(preprocessed))


def _launch_call(function: str, takes_void_pointers: bool, launch: KernelLaunch) -> str:
    def spelled(code: str) -> str:
        return c_string(" ".join(_LINE_MARKER.sub("", code).split()))

    # NULL would become a long on its way through a template.
    arguments = re.sub(r"\b__null\b", "nullptr", launch.arguments)
    taken, passed = _forwarding(_LINE_MARKER.sub("", arguments))
    if takes_void_pointers:
        passed = re.sub(r"opsrepoArgument\w+", r"::opsrepo::program::AnyPointerIfVoid(\g<0>)", passed)
    return (
        f"::opsrepo::program::{function}(::opsrepo::program::Caller(), "
        f"{spelled(launch.kernel)}, {spelled(arguments)}, "
        f"[=]({taken}) {{ {launch.kernel}({passed}); }}, {launch.configuration})({arguments})"
    )


def _forwarding(arguments: str) -> tuple[str, str]:
    """A lambda's parameters, and how it passes them on. Only a literal 0 can become a null pointer."""
    pieces = split_arguments(f"{arguments})", 0)[0]
    if "0" not in pieces or "..." in arguments or pieces != join_template_arguments(pieces):
        return "auto... opsrepoArguments", "opsrepoArguments..."
    names = ["" if piece == "0" else f"opsrepoArgument{at}" for at, piece in enumerate(pieces)]
    return ", ".join(f"auto {name}" for name in names), ", ".join(name or "0" for name in names)
