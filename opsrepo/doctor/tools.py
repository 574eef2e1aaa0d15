"""Python's packages, the compiler, and the other programs that opsrepo runs."""

import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from opsrepo.doctor.diagnosis import Diagnosis
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.version import VERSION
from opsrepo.toolchain.compiler import CompileError, Compiler
from opsrepo.toolchain.parts import PACKAGE

_MODULES = ("doit", "jinja2", "ml_dtypes", "numpy", "packaging", "platformdirs", "rich", "tomli")
_BINUTILS = ("addr2line", "ar", "c++filt", "nm", "objcopy", "readelf")
_OPTIONAL_PROGRAMS = {"cmake": "projects with their own CMake build", "gdb": "run_example --gdb"}
_OPTIONAL_HEADERS = {
    "gtest/gtest.h": ("gtest", "libgtest-dev"),
    "nlohmann/json.hpp": ("nlohmann_json", "nlohmann-json3-dev"),
}
_PROBE = """\
#include <charconv>
#include <optional>
#include <ucontext.h>
int main() { ucontext_t here; std::optional<int> status = getcontext(&here); return *status; }
"""


def examine_python() -> Iterator[Diagnosis]:
    yield Diagnosis("ok", "opsrepo", f"{VERSION} in {PACKAGE}")
    yield Diagnosis("ok", "platform", f"Linux {os.uname().release} on {os.uname().machine}")
    yield Diagnosis("ok", "python", f"{platform.python_version()} at {sys.executable}")
    pip = f"{sys.executable} -m pip install"
    if missing := [name for name in _MODULES if importlib.util.find_spec(name) is None]:
        yield Diagnosis("problem", "python", f"lacks {', '.join(missing)}", f"{pip} {' '.join(missing)}")
        return
    from packaging.requirements import Requirement

    for distribution in metadata.distributions(name="opsrepo"):
        for needed in map(Requirement, distribution.requires or ()):
            found = [each.version for each in metadata.distributions(name=needed.name)][:1]
            if needed.marker is None and found and not needed.specifier.contains(found[0], prereleases=True):
                text = f"has {needed.name} {found[0]}, but opsrepo needs {needed.specifier}"
                yield Diagnosis("problem", "python", text, f"{pip} '{needed}'")
        break


def examine_programs() -> Iterator[Diagnosis]:
    yield from _examine_compiler()
    if missing := [name for name in _BINUTILS if shutil.which(name) is None]:
        yield Diagnosis("problem", "binutils", f"PATH lacks {', '.join(missing)}", _install("binutils", "binutils"))
    for name, use in _OPTIONAL_PROGRAMS.items():
        if shutil.which(name) is None:
            yield Diagnosis("note", name, f"not on PATH; it is only for {use}", _install(name, name))


def _examine_compiler() -> Iterator[Diagnosis]:
    another = _install("cxx-compiler", "g++")
    try:
        compiler = Compiler()
        version = compiler.run([*compiler.command, "--version"], "--version fails").partition("\n")[0]
    except OpsrepoError as error:
        yield Diagnosis("problem", "compiler", str(error), another)
        return
    name = f"{compiler.command[0]}, {version}"
    with tempfile.TemporaryDirectory(prefix="opsrepo-doctor-") as temporary:
        source, program = Path(temporary, "probe.cpp"), Path(temporary, "probe")
        source.write_text(_PROBE, encoding="ascii")
        try:
            compiler.compile(source, program, [])
            subprocess.run([program], check=True, capture_output=True)
        except CompileError as error:
            lines = str(error).splitlines()
            cause = next((line for line in lines[1:] if re.search("error|错误", line)), lines[-1])
            yield Diagnosis("problem", "compiler", f"{name} cannot build a C++17 program: {cause}", another)
        except (OSError, subprocess.CalledProcessError) as error:
            fix = "unset CXX if it is a cross-compiler; set TMPDIR to another folder if this one is mounted noexec"
            yield Diagnosis("problem", "compiler", f"what {name} builds does not run: {error}", fix)
        else:
            yield Diagnosis("ok", "compiler", name)
            yield from _examine_headers(compiler, source)


def _examine_headers(compiler: Compiler, source: Path) -> Iterator[Diagnosis]:
    for header, packages in _OPTIONAL_HEADERS.items():
        source.write_text(f"#if !__has_include(<{header}>)\n#error\n#endif\n", encoding="ascii")
        try:
            compiler.compile(source, source.with_suffix(".ii"), ["-E"])
        except CompileError:
            yield Diagnosis("note", packages[0], f"<{header}> was not found; it is only for `ut`", _install(*packages))


def _install(conda: str, debian: str) -> str:
    return f"without sudo: conda install -c conda-forge {conda}; with it: apt install {debian}"
