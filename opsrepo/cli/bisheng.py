"""The toolkit's `bisheng`. It is started for every source, so it imports little."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from opsrepo.cli.exits import guarded
from opsrepo.model.version import VERSION
from opsrepo.package.locations import toolkit_dir
from opsrepo.toolchain.compiler import VERBOSE_VARIABLE, CompileError, Compiler
from opsrepo.toolchain.driver.arguments import read_command
from opsrepo.toolchain.driver.run import Driver
from opsrepo.toolchain.kernels.harness import TOOLKIT_VARIABLE

_HELP = """\
usage: bisheng FILE... [-o OUTPUT] --npu-arch=dav-2201 [FLAG...]

opsrepo's stand-in for CANN's compiler. What it builds runs on the emulated device, and not on an NPU.

  -c, -dc, -shared, -lib, -E    make an object, a shared or static library, or preprocessed text
  --npu-arch=, --npu-soc=       the chip
  -x asc                        the sources that follow are Ascend C, as .asc files are
  --run-mode=npu|sim|cpu        cpu defines ASCENDC_CPU_DEBUG, and lets host code use device memory
  --cce-auto-sync=off           the kernel holds every barrier itself
  -MD, -MF, -MT, -MP            write a dependency file

The usual flags of g++ are passed on. A flag that cannot be honoured is refused."""


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    return guarded(lambda: _run(words), words, "bisheng")


def _run(words: list[str]) -> int:
    if os.path.basename(os.environ.get("CXX", "").strip()) in ("bisheng", "ccec"):
        del os.environ["CXX"]
    if {"-help", "--help", "-h"} & {*words}:
        print(_HELP)
    elif "--version" in words or words == ["-v"]:
        print(f"bisheng, emulated by opsrepo {VERSION} over {Compiler().command[0]}")
    elif any(word.startswith(("-print-", "-dump")) for word in words):
        compiler = Compiler()
        print(compiler.run([*compiler.command, *words], "cannot ask the compiler"))
    else:
        toolkit = Path(os.environ.get(TOOLKIT_VARIABLE) or toolkit_dir())
        _build(words, toolkit)
    return 0


def _build(words: list[str], toolkit: Path) -> None:
    is_verbose = "-v" in words
    command = read_command([word for word in words if word != "-v"], os.environ)
    if is_verbose:
        os.environ[VERBOSE_VARIABLE] = "1"
    try:
        Driver(command, Compiler(verbose=is_verbose), toolkit).run()
    except CompileError as error:
        from opsrepo.toolchain.errors.missing_apis import shortened

        raise shortened(error, Path.cwd()) from None
