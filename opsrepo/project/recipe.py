"""What an operator's calls to the build macros say, for one SoC."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, cast, get_args

from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.soc import Soc
from opsrepo.project.build_system import BuildSystem, Inherited
from opsrepo.project.cmake import CMAKE_LISTS, CommandCall, evaluate
from opsrepo.project.cmake_variables import items
from opsrepo.project.compile_settings import CompileSettings
from opsrepo.project.kernel_options import EVERY_TYPE, OPTION_CALLS, GivenOptions, options_among

AclnnKind = Literal["aclnn", "aclnn_inner", "aclnn_exclude"]

MODULE_MACROS = ("add_all_modules_sources", "add_modules_sources")
MODULE_CALL = r"add_(\w+_)?modules_sources(_\w+)?"
"""Sibling repositories have variants of the two."""
_MODULE_KEYWORDS = (
    "OPTYPE", "ACLNNTYPE", "DEPENDENCIES", "COMPUTE_UNIT", "TILING_DIR", "DIR", "DISABLE_IN_OPP", "HOSTCPU",
    "OP_API_INDEPENDENT", "OP_API_DIR",
)  # fmt: skip
_KERNEL_KEYWORDS = ("KERNEL_SRC", "SIMPLIFIED_KEY", "AUTO_SYNC", "IMPL_MODE", "COMPUTE_UNITS", "OPTIONS")
_WITHOUT_DEFINITION = "no_need_aclnn"
_DEFINITION_TARGETS: dict[str, AclnnKind] = {
    "op_host_aclnn": "aclnn",
    "op_host_aclnnInner": "aclnn_inner",
    "op_host_aclnnExc": "aclnn_exclude",
    **{f"_opdef_{kind}_obj": kind for kind in get_args(AclnnKind)},
}
"""By the end of the target's name."""


class DefinitionSource(NamedTuple):
    source: Path
    aclnn: AclnnKind


@dataclass
class Recipe:
    declared: bool = False
    """Whether one of the module macros was called."""
    definitions: list[DefinitionSource] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    tiling_sources: list[Path] = field(default_factory=list)
    inference_sources: list[Path] = field(default_factory=list)
    settings: CompileSettings = field(default_factory=CompileSettings)
    api_folders: list[Path] = field(default_factory=list)
    extra_api_sources: list[Path] = field(default_factory=list)
    graph_folders: list[Path] = field(default_factory=list)
    aicpu_folders: list[Path] = field(default_factory=list)
    extra_aicpu_sources: list[Path] = field(default_factory=list)
    kernel_file: str | None = None
    """KERNEL_SRC, relative to op_kernel."""
    kernel_folder: str = ""
    """The folder in op_kernel that holds it."""
    kernel_options: list[GivenOptions] = field(default_factory=list)
    other_calls: list[str] = field(default_factory=list)


def read_recipe(folder: Path, system: BuildSystem, soc: Soc) -> Recipe:
    """Some builds enter an operator by its own CMakeLists.txt. Others enter op_host/ and its siblings, if they can."""
    own, inherited = folder / CMAKE_LISTS, system.inherited(folder.parent, soc)
    if not (folder / "op_host" / CMAKE_LISTS).is_file():
        return _read([own], folder, inherited, system.root, soc)
    fault, recipe = None, Recipe()
    try:
        recipe = _read([own], folder, inherited, system.root, soc) if own.is_file() else recipe
    except _Incomplete as error:
        fault = error
    if recipe.declared:
        return recipe
    parts = _read(matching(folder, f"op_*/{CMAKE_LISTS}"), folder, inherited, system.root, soc)
    if fault and not parts.declared:
        raise fault
    return parts if parts.declared else recipe


class _Incomplete(UsageError):
    """A module call that lacks something. Only a build that never enters its file passes."""


def _read(files: Sequence[Path], folder: Path, inherited: Inherited, root: Path, soc: Soc) -> Recipe:
    recipe = Recipe(kernel_options=[*inherited.kernel_options])
    variables = {**inherited.cmake.variables, "OP_DIR": str(folder), "OP_NAME": folder.name}
    calls = [call for file in files for call in evaluate(file, variables, inherited.cmake.functions)]
    for call in calls:
        if re.fullmatch(MODULE_CALL, call.name):
            # CANN's build takes an operator's first such call, and skips any other.
            if recipe.declared:
                continue
            _add_modules(recipe, call, soc, root, inherited)
        elif call.name == "add_kernel_sources":
            _add_kernel(recipe, call, soc)
        elif call.name in OPTION_CALLS:
            recipe.kernel_options += filter(None, [GivenOptions.of(call, soc)])
        elif call.name == "add_graph_plugin_sources":
            recipe.graph_folders.append(call.directory)
        elif call.name == "add_dependent_ops":
            recipe.dependencies += list_items(call.arguments)
        elif call.name == "add_aicpu_cust_kernel_modules":
            recipe.extra_aicpu_sources += _sources(call)
        elif call.name == "target_sources":
            _add_sources(recipe, call, lambda _: True)
        else:
            recipe.other_calls.append(call.name)
            recipe.kernel_options += options_among(call.inner, soc)
            for inner in call.inner:
                if inner.name == "add_kernel_sources":
                    _add_kernel(recipe, inner.known(), soc)
        recipe.settings.add_folders([call, *call.inner], root)
        for inner in call.inner:
            if inner.name == "target_sources":
                _add_sources(recipe, inner.known(), lambda path: _is_own_code(path, folder))
    recipe.settings.add_flags(calls, root)
    # The module call has the last word on a definition that is also named by itself.
    recipe.definitions = [*{each.source: each for each in recipe.definitions}.values()]
    recipe.declared = recipe.declared or bool(recipe.definitions)
    return recipe


def _is_own_code(path: Path, folder: Path) -> bool:
    """A macro also adds the repository's shared sources, and fallbacks, which only CANN's graph engine calls."""
    return path.is_relative_to(folder) and "fallback" not in path.stem.split("_") and path.is_file()


def _add_sources(recipe: Recipe, call: CommandCall, wanted: Callable[[Path], bool]) -> None:
    target = "".join(call.values[:1])
    for ending, kind in _DEFINITION_TARGETS.items():
        if target.endswith(ending):
            sources = (path for path in _sources(call) if wanted(path) and not path.name.endswith("_aicpu_def.cpp"))
            recipe.definitions += [DefinitionSource(path, kind) for path in sources]
    for endings, chosen in (
        (("_tiling_obj", "optiling"), recipe.tiling_sources),
        (("_infer_obj", "opsproto"), recipe.inference_sources),
        (("_opapi_obj", "opapi"), recipe.extra_api_sources),
        (("_aicpu_obj",), recipe.extra_aicpu_sources),
    ):
        if target.endswith(endings):
            chosen.extend(filter(wanted, _sources(call)))


def matching(folder: Path, *patterns: str) -> list[Path]:
    """Sorted, so that builds do not depend on the file system's order. Editors' hidden copies are left out."""
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if not path.name.startswith(".")})


def _add_modules(recipe: Recipe, call: CommandCall, soc: Soc, root: Path, inherited: Inherited) -> None:
    given = call.by_keyword(_MODULE_KEYWORDS)
    folder = Path(os.path.normpath(call.directory / given["DIR"][0])) if given["DIR"] else call.directory
    whole_operator = call.name == "add_all_modules_sources" or (folder / "op_host").is_dir()
    host = folder / "op_host" if whole_operator else folder
    recipe.declared = True
    recipe.definitions += _definitions(call, host, given, {each.source for each in recipe.definitions})
    recipe.dependencies += given["DEPENDENCIES"]
    recipe.inference_sources += matching(host, "*_infershape*.cpp")
    recipe.tiling_sources += matching(host, "*_tiling*.cpp", "op_tiling/**/*.cpp")
    recipe.api_folders += [host / "op_api", folder / "op_api"]
    recipe.api_folders += [Path(os.path.normpath(call.directory / each)) for each in given["OP_API_DIR"]]
    recipe.aicpu_folders.append(folder / "op_kernel_aicpu" if whole_operator else host)
    # The form of the call that takes DIR finds op_graph from either place, and headers by an operator's name.
    if given["DIR"] and call.name not in inherited.cmake.functions:
        recipe.settings.include_dirs["host"] += [root / "common" / "inc" / "op_host", host.parent.parent, host]
    if whole_operator or given["DIR"]:
        recipe.graph_folders.append(host.parent / "op_graph")
    for unit, tiling_folder in _paired(call, given, "COMPUTE_UNIT", "TILING_DIR"):
        if _names_soc(unit, soc):
            recipe.tiling_sources += matching(host / tiling_folder, "*_tiling*.cpp")
            break


def _definitions(
    call: CommandCall, host: Path, given: dict[str, list[str]], named: set[Path]
) -> list[DefinitionSource]:
    """`named` holds those that an earlier call has added."""
    present = [path for path in matching(host, "*_def*.cpp") if not path.name.endswith("_aicpu_def.cpp")]
    if given["ACLNNTYPE"] and not given["OPTYPE"] and (present or len(given["ACLNNTYPE"]) == 1):
        given = {**given, "OPTYPE": [host.parent.name]}
    if not given["OPTYPE"]:
        if present and not named:
            stem = present[0].name.partition("_def")[0]
            raise _Incomplete(
                f"{call.where}: {present[0].name} exists but no OPTYPE names it. "
                f"Write {call.name}(OPTYPE {stem} ACLNNTYPE aclnn)."
            )
        return []
    found = []
    kinds = get_args(AclnnKind)
    for stem, kind in _paired(call, given, "OPTYPE", "ACLNNTYPE"):
        if kind in kinds:
            found += [DefinitionSource(p, cast(AclnnKind, kind)) for p in present if p.name.startswith(f"{stem}_def")]
        elif kind != _WITHOUT_DEFINITION:
            raise UsageError(
                f"{call.where}: ACLNNTYPE is '{kind}', not one of {', '.join(kinds)}.{did_you_mean(kind, kinds)}"
            )
    if present and not found and not named and _WITHOUT_DEFINITION not in given["ACLNNTYPE"]:
        raise _Incomplete(
            f"{call.where}: OPTYPE {' '.join(given['OPTYPE'])} selects no definition in {host}."
            + did_you_mean(given["OPTYPE"][0], [path.name.rpartition("_def")[0] for path in present])
        )
    return found


def _add_kernel(recipe: Recipe, call: CommandCall, soc: Soc) -> None:
    given = call.by_keyword(_KERNEL_KEYWORDS)
    if given["COMPUTE_UNITS"] and not any(_names_soc(unit, soc) for unit in given["COMPUTE_UNITS"]):
        return
    if given["KERNEL_SRC"]:
        recipe.kernel_file = given["KERNEL_SRC"][0].removesuffix(".cpp") + ".cpp"
    # Only the word `false` has an effect in CANN's build.
    manual = ["--cce-auto-sync=off"] if [value.lower() for value in given["AUTO_SYNC"]] == ["false"] else []
    recipe.kernel_options.append(GivenOptions(EVERY_TYPE, (*manual, *given["OPTIONS"]), call.where, call.directory))


def _names_soc(unit: str, soc: Soc) -> bool:
    return unit.lower() in (soc.name, *soc.aliases)


def list_items(arguments: Sequence[str]) -> list[str]:
    """Each argument may be a CMake list."""
    return items(";".join(arguments))


def _sources(call: CommandCall) -> list[Path]:
    names = [name for name in list_items(call.arguments) if name.endswith((".cpp", ".cc"))]
    return [Path(os.path.normpath(call.directory / name)) for name in names]


def _paired(call: CommandCall, given: dict[str, list[str]], first: str, second: str) -> list[tuple[str, str]]:
    if len(given[first]) != len(given[second]):
        raise _Incomplete(
            f"{call.where}: {first} ({' '.join(given[first])}) and {second} ({' '.join(given[second])}) "
            "must have the same number of values."
        )
    return list(zip(given[first], given[second], strict=True))
