"""Build an operator's examples from the working tree, and run them on the emulated device.

An example fails if it exits with a status other than 0, if the device finds an error in the operator, or if none of
the operator's kernels ran. With `cust` or `builtin` the operator comes from an installed vendor or full package.
"""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.cli.device_options import add_device_options, device_variables
from opsrepo.cli.options import add_compiler_options, add_selection_options, build_context
from opsrepo.cli.package_options import add_package_options, settle_package
from opsrepo.cli.progress import build_progress
from opsrepo.cli.watching import add_watch_option, watch
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import snake_case

if TYPE_CHECKING:
    from opsrepo.build.context import BuildContext
    from opsrepo.build.runs.working_tree import BuiltExamples
    from opsrepo.model.soc import Soc
    from opsrepo.project.operator import Operator

EXAMPLE = "run_example arange eager"

_PREFIXES = {"eager": "test_aclnn_", "graph": "test_geir_"}
_MODULES_OF_A_RUN = (
    "opsrepo.build.runs.graph_examples",
    "opsrepo.cli.example_output",
    "opsrepo.toolchain.host_code.check",
    "opsrepo.verify.debugger",
    "opsrepo.verify.graph_pictures",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", metavar="OP", help="the operator's folder name")
    parser.add_argument("mode", choices=[*_PREFIXES], help="runs examples/test_aclnn_*.cpp, or test_geir_*.cpp")
    add_package_options(parser)
    parser.add_argument("--example_name", metavar="NAME", help="only test_aclnn_NAME.cpp or test_geir_NAME.cpp")
    parser.add_argument("--noexec", action="store_true", help="build, but do not run")
    parser.add_argument("--gdb", action="store_true", help="build for debugging, and stop in the kernel under gdb")
    parser.add_argument("--profile", type=Path, metavar="DIR", help="write a profile of the longest launch there")
    for name, what in (("--json", "the verdict and findings as JSON"), ("--sarif", "the findings as SARIF")):
        parser.add_argument(name, nargs="?", const="-", metavar="FILE", help=f"write {what} (default: standard output)")
    add_watch_option(parser)
    add_device_options(parser)
    add_selection_options(parser)
    add_compiler_options(parser)


def run(options: argparse.Namespace) -> int:
    return watch(options, _run_once, _MODULES_OF_A_RUN) if options.watch else _run_once(options)


def _run_once(options: argparse.Namespace) -> int:
    from opsrepo.cli.example_output import ExampleOutput
    from opsrepo.verify.debugger import find_gdb, under_gdb
    from opsrepo.verify.example import run_example
    from opsrepo.verify.graph_pictures import picture_variables, pictures_of

    settle_package(options, f"run_example {options.operator} {options.mode}")
    if options.gdb:
        find_gdb()
        options.build_type = "Debug"
    variables = device_variables(options)
    context = build_context(options)
    with ExampleOutput(options, context) as output:
        operators = context.repository.select([options.operator], options.experimental)
        sources = _sources(operators[0], context.soc, options)
        if options.package:
            built, environment = _from_package(context, operators[0], sources, options)
        else:
            built, environment = _from_working_tree(context, operators, sources, options)
        if options.noexec:
            print("\n".join(map(str, built.executables.values())))
            return 0
        environment = {**environment, **variables, **output.variables}
        for source, executable in built.executables.items():
            functions = map(snake_case, built.op_types)
            with under_gdb(environment, context.root, functions) if options.gdb else nullcontext(environment) as chosen:
                drawing = {**picture_variables(executable), **chosen} if options.mode == "graph" else chosen
                with built.kernels.serving(drawing) as served:
                    folder, catch_up = context.root / "build", built.kernels.catch_up
                    result = run_example(executable, served, folder, stdout=output.stream, meanwhile=catch_up)
            for picture in pictures_of(executable):
                print(f"Drew {picture}", file=sys.stderr)
            if not output.judge(source, result, built.op_types):
                return 1
    return 0


def _from_working_tree(
    context: "BuildContext", operators: list["Operator"], sources: list[Path], options: argparse.Namespace
) -> tuple["BuiltExamples", dict[str, str]]:
    from opsrepo.build.runs.graph_examples import build_graph_examples
    from opsrepo.build.runs.program_environment import device_environment
    from opsrepo.build.runs.working_tree import build_eager_examples

    build = build_graph_examples if options.mode == "graph" else build_eager_examples
    all_columns = options.noexec or options.gdb
    built = build(context, operators, sources, build_progress(), all_columns, catches_up=not all_columns)
    return built, device_environment(context, built.packages)


def _from_package(
    context: "BuildContext", operator: "Operator", sources: list[Path], options: argparse.Namespace
) -> tuple["BuiltExamples", dict[str, str]]:
    from opsrepo.build.runs.installed import build_installed_examples, find_installed
    from opsrepo.build.runs.program_environment import device_environment

    installed = find_installed(context, operator, options.package == "builtin", options.vendor_name)
    print(f"Using {operator.name} from {installed.package.folder}", file=sys.stderr)
    for warning in installed.warnings:
        print(f"opsrepo: warning: {warning}", file=sys.stderr)
    built = build_installed_examples(context, operator, installed, sources, build_progress(), options.mode == "graph")
    return built, installed.environment(device_environment(context, None))


def _sources(operator: "Operator", soc: "Soc", options: argparse.Namespace) -> list[Path]:
    prefix = _PREFIXES[options.mode]
    sources = operator.examples_to_run(options.mode, soc)
    if sources and not operator.examples_for(options.mode, soc):
        folders = ", ".join(dict.fromkeys(source.parent.name for source in sources))
        print(f"opsrepo: note: there is no {prefix}*.cpp for {soc}, so those in {folders} are run.", file=sys.stderr)
    if not sources:
        raise UsageError(f"{operator.folder / 'examples'}: holds no {prefix}*.cpp, so there is no example to run.")
    if options.example_name is None:
        return sources
    chosen = [source for source in sources if source.stem == prefix + options.example_name]
    if not chosen:
        hint = did_you_mean(options.example_name, [source.stem.removeprefix(prefix) for source in sources])
        raise UsageError(f"{operator.folder / 'examples'}: holds no {prefix}{options.example_name}.cpp.{hint}")
    return chosen
