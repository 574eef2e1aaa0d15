"""Turns kernel<<<blocks, bytes, stream>>>(...) into the C++ of sdk/program/include/opsrepo/program.h."""

import re

from opsrepo.codegen.render import c_string
from opsrepo.toolchain.cpp_text import KernelLaunch, rewrite_launches

_FILE_CHANGE = re.compile(r'^(?=# \d+ ".*" [12]\b)', re.MULTILINE)
_LINE_MARKER = re.compile(r'^# \d+ ".*$', re.MULTILINE)


def with_launch_calls(preprocessed: str) -> str:
    pieces = _FILE_CHANGE.split(preprocessed)
    return "".join(rewrite_launches(piece, _launch_call).replace("\\\n", "\n") for piece in pieces)


def _launch_call(launch: KernelLaunch) -> str:
    def spelled(code: str) -> str:
        return c_string(" ".join(_LINE_MARKER.sub("", code).split()))

    # NULL would become a long on its way through a template.
    arguments = re.sub(r"\b__null\b", "nullptr", launch.arguments)
    return (
        f"::opsrepo::program::OnStream(::opsrepo::program::Caller(), {spelled(launch.kernel)}, {spelled(arguments)}, "
        f"[=](auto... opsrepoArguments) {{ {launch.kernel}(opsrepoArguments...); }}, {launch.configuration})"
        f"({arguments})"
    )
