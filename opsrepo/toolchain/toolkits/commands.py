"""The toolkit's commands: CANN's names for ours. They are no console scripts, which would hide the real tools."""

import os
import shlex
import sys
from pathlib import Path

from opsrepo.files import copy_tree, write_file
from opsrepo.package.installer import atomic, built_in
from opsrepo.toolchain.kernels.harness import TOOLKIT_VARIABLE
from opsrepo.toolchain.parts import PACKAGE, SDK

NOT_OURS = 99
"""The status with which cli/cmake_stand_in.py leaves a command to the real cmake."""
CONFIGURATION = "opsrepo-cmake.json"
"""What that leaves in a binary folder."""

_COMMANDS = {
    "bin/msopst": "msopst",
    "bin/msopgen": "msopgen",
    "bin/opsrepo-pkg": "pkg",
    "python/site-packages/bin/msopst": "msopst",
    "python/site-packages/bin/msopgen": "msopgen",
}
_TOOLS = {"msprof": "msprof", "msopprof": "msprof", "mssanitizer": "mssanitizer"}
"""Each with its module in opsrepo.cli."""

_CMAKE = """\
#!/bin/sh
# opsrepo builds standalone operator projects itself. Every other command goes to the next cmake on PATH.
for argument in . "$@"; do
    folder=${{argument#-S}}
    if [ -d "$folder/op_host" ] || [ -d "$folder/op_proto" ] || [ -f "$folder/{configuration}" ] ||
        {{ [ -f "$folder/CMakeLists.txt" ] && grep -qs npu_op_package -- "$folder/CMakeLists.txt"; }}; then
        {stand_in} "$@"
        status=$?
        [ $status = {not_ours} ] || exit $status
        break
    fi
done
set -f
IFS=:
for folder in $PATH; do
    if [ -f "$folder/cmake" ] && [ -x "$folder/cmake" ] && [ ! -e "$folder/opsrepo-pkg" ]; then
        exec "$folder/cmake" "$@"
    fi
done
echo "cmake: not found. Install CMake: opsrepo stands in for it only in standalone operator projects." >&2
exit 127
"""

_COMPILE = """\
#!/bin/sh
# Starts each compilation of a CMake project. Ascend C goes to bisheng, in place of the compiler that is named first.
for argument; do
    if [ "$argument" = --asc-aicore-lang ]; then
        while [ "${{1#-}}" = "$1" ]; do shift; done
        exec {bisheng} "$@"
    fi
done
exec "$@"
"""

_CMAKE_FILES = "tools/tikcpp/ascendc_kernel_cmake"
_CMAKE_PACKAGES = (
    # CMake looks here because bin/ is on PATH.
    "share/cmake/aicpu/aicpu-config.cmake",
    "share/cmake/asc/asc-config.cmake",
    "share/cmake/tikicpulib/tikicpulib-config.cmake",
    "tools/tikicpulib/lib/cmake/tikicpulib-config.cmake",
)


def write_commands(toolkit: Path) -> None:
    for path, name in _COMMANDS.items():
        write_file(toolkit / path, f'#!/bin/sh\nexec {_calling("main")} {name} "$@"\n', executable=True)
    cmake = _CMAKE.format(configuration=CONFIGURATION, stand_in=_calling("cmake_stand_in"), not_ours=NOT_OURS)
    write_file(toolkit / "bin" / "cmake", cmake, executable=True)
    for name, module in _TOOLS.items():
        write_file(toolkit / "bin" / name, f'#!/bin/sh\nexec {_calling(module)} "$@"\n', executable=True)
    _write_compiler(toolkit)


def _write_compiler(toolkit: Path) -> None:
    """With the CMake files that call it."""
    script = f'#!/bin/sh\n{TOOLKIT_VARIABLE}={shlex.quote(str(toolkit))} exec {_calling("bisheng")} "$@"\n'
    for folder in ("bin", "tools/ccec_compiler/bin", "tools/bisheng_compiler/bin"):
        for name in ("bisheng", "ccec"):
            write_file(toolkit / folder / name, script, executable=True)
    launcher = _COMPILE.format(bisheng=shlex.quote(str(toolkit / "bin" / "bisheng")))
    write_file(toolkit / "bin" / "opsrepo-compile", launcher, executable=True)
    copy_tree(SDK / "cmake", toolkit / _CMAKE_FILES)
    for path in _CMAKE_PACKAGES:
        real = os.path.relpath(toolkit / _CMAKE_FILES / Path(path).name, (toolkit / path).parent)
        write_file(toolkit / path, f'include("${{CMAKE_CURRENT_LIST_DIR}}/{real}")\n')
    for name in ("tikcpp", "ccec_compiler"):
        if not os.path.lexists(link := toolkit / built_in.arch_folder() / name):
            atomic.replace_link(link, f"../tools/{name}")


def _calling(module: str) -> str:
    code = f"import sys; sys.path[0] = sys.argv.pop(1); from opsrepo.cli.{module} import main; sys.exit(main())"
    return shlex.join([sys.executable, "-c", code, str(PACKAGE.parent)])
