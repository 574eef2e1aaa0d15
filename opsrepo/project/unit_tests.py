"""An operator's GoogleTest files, and how its CMake files say to build them."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import Soc, find_soc
from opsrepo.project.cmake import CMAKE_LISTS, CommandCall, evaluate
from opsrepo.project.operator import Operator
from opsrepo.project.recipe import list_items, matching
from opsrepo.project.repository import Repository

KERNEL_TESTS_RUN_IN = Path("build/tests/ut/op_kernel")
"""From the root, in CANN's build. Tests find their scripts by climbing out of it."""

_KEYWORDS = ("OP_NAME", "OTHER_COMPILE_OPTIONS", "SOC_VERSION", "TILING_SRC_FILES", "UT_SRC_FILES")
_SCOPES = ("PRIVATE", "PUBLIC", "INTERFACE", "BEFORE", "SYSTEM")
_FLAG_PREFIXES = {"target_compile_options": "", "target_compile_definitions": "-D", "target_include_directories": "-I"}


@dataclass
class KernelTestGroup:
    """The files that one AddOpTestCase call builds together."""

    name: str
    sources: list[Path]
    flags: list[str] = field(default_factory=list)
    declared: bool = True
    """False if CANN's build passes over it: no call names it, or one spells the SoC otherwise, as in ascend910B1."""


@dataclass
class KernelTests:
    groups: list[KernelTestGroup] = field(default_factory=list)
    copies: list[tuple[Path, Path]] = field(default_factory=list)
    """What CMake copies before the tests run: a file or a folder, and where to, from the root."""
    for_other_socs: list[Path] = field(default_factory=list)


def unit_test_folder(operator: Operator) -> Path:
    return operator.folder / "tests" / "ut"


def all_test_files(operator: Operator) -> list[Path]:
    found = matching(unit_test_folder(operator), "**/test_*.cpp", "**/test_*.asc")
    return [path for path in found if not path.stem.endswith("_main")]


def host_test_files(operator: Operator, soc: Soc) -> list[Path]:
    folder, host = unit_test_folder(operator) / "op_host", operator.folder / "op_host"
    tiling_folders = {os.path.relpath(source.parent, host) for source in operator.tiling_sources(soc)}
    for_soc = [matching(folder / name, "test_*_tiling*.cpp") for name in sorted(tiling_folders) if name[0] != "."]
    common = matching(folder, "test_*_tiling*.cpp" if "." in tiling_folders else "test_*_tiling.cpp")
    return [*matching(folder, "test_*_infershape.cpp"), *common, *(path for paths in for_soc for path in paths)]


def helper_sources(repository: Repository) -> list[Path]:
    """The repository's own support code for tests, without its main functions."""
    found = matching(repository.root / "tests" / "ut", "common/*.cpp", "op_kernel/*.cpp")
    return [path for path in found if not path.stem.endswith("_main")]


def helper_include_dirs(repository: Repository) -> list[Path]:
    return [repository.root / "tests" / "ut" / name for name in ("op_kernel", "common")]


def kernel_tests(operator: Operator, soc: Soc) -> KernelTests:
    folder = unit_test_folder(operator) / "op_kernel"
    tests = KernelTests()
    for call in _calls(folder, operator.root, soc):
        if call.name in ("addoptestcase", "addopstestcase"):
            _declare(tests, call, soc)
        elif call.name in ("target_sources", *_FLAG_PREFIXES):
            _extend(tests, call, soc)
        elif call.name == "add_custom_command":
            tests.copies += _copies(call, operator.root)
    chosen = {source for group in tests.groups for source in group.sources}
    tests.for_other_socs = [source for source in tests.for_other_socs if source not in chosen]
    for source in matching(folder, "test_*.cpp"):
        if source not in chosen and source not in tests.for_other_socs and not source.stem.endswith("_main"):
            tests.groups.append(KernelTestGroup(source.stem.removeprefix("test_"), [source], declared=False))
    for group in tests.groups:
        if (header := folder / f"{group.name}_tiling.h").is_file():
            group.flags[:0] = ["-include", str(header)]
    return tests


def _calls(folder: Path, root: Path, soc: Soc) -> list[CommandCall]:
    variables = {
        "ASCEND_COMPUTE_UNIT": soc.name,
        "CMAKE_BINARY_DIR": str(root / "build"),
        **dict.fromkeys(("UT_TEST_ALL", "OP_KERNEL_UT", "ENABLE_TEST"), "ON"),
        **dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR", "OPS_MATH_DIR"), str(root)),
    }
    has_tests = (folder / CMAKE_LISTS).is_file() and matching(folder, "*.cpp")
    return evaluate(folder / CMAKE_LISTS, variables) if has_tests else []


def _declare(tests: KernelTests, call: CommandCall, soc: Soc) -> None:
    given: dict[str, list[str]] = {keyword: [] for keyword in _KEYWORDS}
    if call.name == "addoptestcase":
        given.update(
            zip(("OP_NAME", "SOC_VERSION", "OTHER_COMPILE_OPTIONS"), ([a] for a in call.arguments), strict=False)
        )
    else:
        current: list[str] = []
        for word in call.arguments:
            if word in given:
                current = given[word]
            else:
                current.append(word)
    if not given["OP_NAME"] or not given["SOC_VERSION"]:
        raise UsageError(f'{call.where}: write AddOpTestCase(NAME "{soc}" "-DDTYPE_X=float" "${{tiling_files}}").')
    name = given["OP_NAME"][0]
    sources = _paths(call, given["UT_SRC_FILES"]) or [
        path for path in matching(call.directory, "test_*.cpp") if path.name.startswith(f"test_{name}")
    ]
    if soc not in (find_soc(spelling) for spelling in list_items(given["SOC_VERSION"])):
        tests.for_other_socs += sources
    elif sources and all(group.name != name for group in tests.groups):
        flags = [flag for options in list_items(given["OTHER_COMPILE_OPTIONS"]) for flag in _split(call, options)]
        tests.groups.append(KernelTestGroup(name, sources, flags, soc.name in list_items(given["SOC_VERSION"])))


def _extend(tests: KernelTests, call: CommandCall, soc: Soc) -> None:
    """AddOpTestCase makes a target that the rest of the file may add to."""
    for group in tests.groups:
        if call.values[:1] == (f"{group.name}_{soc.chip}_cases_obj",):
            words = [word for word in list_items(call.arguments[1:]) if word not in _SCOPES and "$<" not in word]
            if call.name == "target_sources":
                group.sources += _paths(call, words)
            elif call.name == "target_include_directories":
                group.flags += [f"-I{path}" for path in _paths(call, words)]
            else:
                prefix = _FLAG_PREFIXES[call.name]
                group.flags += [prefix + word.removeprefix(prefix) for word in words]


def _copies(call: CommandCall, root: Path) -> list[tuple[Path, Path]]:
    """Of a custom command, only `cmake -E copy` into the build folder is followed."""
    found = []
    words = list(call.values)
    for start in (at + 2 for at, word in enumerate(words[:-2]) if word == "-E" and words[at + 1].startswith("copy")):
        end = next((at for at in range(start, len(words)) if words[at].isupper() and "/" not in words[at]), len(words))
        *sources, target = _paths(call, words[start:end]) or [root]
        if target.is_relative_to(root / "build"):
            into = len(sources) > 1 or not (target.suffix or words[start - 1] == "copy_directory")
            found += [(source, (target / source.name if into else target).relative_to(root)) for source in sources]
    return found


def _split(call: CommandCall, options: str) -> list[str]:
    try:
        # Quotes stay, since they belong to a macro's value.
        return shlex.split(options, posix=False)
    except ValueError as error:
        raise UsageError(f"{call.where}: the compile options cannot be read: {error}.") from None


def _paths(call: CommandCall, words: list[str]) -> list[Path]:
    return [Path(os.path.normpath(call.directory / name)) for name in list_items(words)]
