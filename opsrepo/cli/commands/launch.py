"""Build and run a program that launches kernels directly.

`--mode cpu` defines ASCENDC_CPU_DEBUG and __CCE_KT_TEST__, for tikicpulib.h and ICPU_RUN_KF. `--mode npu` is for
kernel<<<blocks, l2ctrl, stream>>>(...) with ACL. The program runs in the current directory. It fails if it exits with
a status other than 0, if the device finds an error, or if it launches no kernel.
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

from opsrepo.cli.device_options import add_device_options, device_variables, reservations
from opsrepo.cli.options import add_compiler_options, add_selection_options, build_compiler, device_soc
from opsrepo.device.options import DeviceOptions
from opsrepo.model.errors import UsageError

EXAMPLE = "launch main.cpp kernel.cpp --mode npu -DDTYPE_X=half"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, metavar="FILE.cpp", help="host and kernel sources")
    parser.add_argument("--mode", type=str.lower, choices=["cpu", "npu"], default="cpu", help="default: cpu")
    parser.add_argument("-D", dest="macros", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    parser.add_argument("-I", dest="includes", action="append", default=[], metavar="DIR", help="search it for headers")
    parser.add_argument("--args", default="", metavar="WORDS", help="the program's arguments, as in --args='8 -v'")
    parser.add_argument(
        "--auto-sync",
        "--cce-auto-sync",
        type=str.lower,
        choices=["on", "off"],
        default="on",
        help="whether the chip's compiler would insert scalar and vector barriers (default: on)",
    )
    parser.add_argument("--profile", type=Path, metavar="DIR", help="write the profile of the longest launch there")
    add_device_options(parser)
    add_selection_options(parser)
    add_compiler_options(parser)


def run(options: argparse.Namespace) -> int:
    import tempfile

    from opsrepo.profiles.folder import present_profile, require_replaceable
    from opsrepo.verify.direct_launch import DirectProgram
    from opsrepo.verify.profile.report import recording

    try:
        arguments = shlex.split(options.args)
    except ValueError as error:
        raise UsageError(f"--args cannot be split into words: {error}.") from None
    for macro in options.macros:
        if not macro.partition("=")[0].partition("(")[0].isidentifier():
            raise UsageError(f"-D{macro}: write -DNAME or -DNAME=VALUE.")
    flags = [*(f"-D{macro}" for macro in options.macros), *(f"-I{os.path.abspath(each)}" for each in options.includes)]
    variables = device_variables(options)
    checks = DeviceOptions.from_environment({**os.environ, **variables})
    auto_sync = options.auto_sync == "on"
    program = DirectProgram(options.sources, options.mode, device_soc(options), flags, auto_sync, checks)
    if options.profile:
        require_replaceable(options.profile)
    with tempfile.TemporaryDirectory(prefix="opsrepo-launch-") as temporary, recording() as recorded:
        library = Path(temporary, "program")
        program.build(build_compiler(options), library)
        result = program.run(library, arguments, variables | (recorded.variables if options.profile else {}))
    if recorded.longest:
        print(present_profile(recorded.longest, options.profile), file=sys.stderr)
    name = options.sources[0].name
    if result.problem:
        print(f"FAILED {name}: {result.problem}.", file=sys.stderr)
        return 1
    launches = f"{result.launches} launch{'es' if result.launches > 1 else ''}"
    notes = reservations(options, result.findings)
    print(f"PASSED {name}: {launches} on an emulated {program.soc}{notes}.", file=sys.stderr)
    return 0
