"""genop: a complete, working operator from templates."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsrepo.model.errors import UsageError
from opsrepo.project.cmake import CMAKE_LISTS
from opsrepo.project.prototype_json import Requested
from opsrepo.scaffold.changes import apply_changes, compare_with_disk
from opsrepo.scaffold.cmake_wiring import plan_wiring
from opsrepo.scaffold.from_prototype import requested_files, usual_socs
from opsrepo.scaffold.kinds import Kind, own_definition
from opsrepo.scaffold.matmul_starter import MatmulStarter
from opsrepo.scaffold.naming import operator_folder
from opsrepo.scaffold.operator_tests import operator_tests
from opsrepo.scaffold.rendering import rendered
from opsrepo.scaffold.starter import Starter
from opsrepo.scaffold.starter_shapes import StarterShapes

_SHARED_WITH_AI_CPU = ("CMakeLists.txt", "op_graph/*", "op_host/*_infershape*", "examples/*geir*", "tests/assets/*")
_SHARED_WITH_MATMUL = ("CMakeLists.txt", "op_graph/*_graph_infer*")


@dataclass(frozen=True)
class GeneratedOperator:
    folder: Path
    created: tuple[Path, ...]
    """New files, those that wire a new class into CMake included."""
    extended: tuple[Path, ...]
    """Existing CMake files that gained an entry."""

    @property
    def already_identical(self) -> bool:
        return not self.created and not self.extended


def generate_operator(
    operators_root: Path,
    spec: str,
    ai_cpu: bool = False,
    repository: str = "math",
    matmul: bool = False,
    kind: Kind = "elementwise",
) -> GeneratedOperator:
    """`spec` is [experimental/]CLASS/NAME."""
    folder = operator_folder(operators_root.absolute(), spec)
    return write_operators(operators_root, {folder: operator_files(folder.name, ai_cpu, repository, matmul, kind)})[0]


def write_operators(
    operators_root: Path, operators: Mapping[Path, Mapping[Path, str]], command: str = "genop"
) -> list[GeneratedOperator]:
    """Writes the files that each folder is missing, unless any other has been edited."""
    missing = {folder: _missing(folder, files, command) for folder, files in operators.items()}
    generated = []
    for folder, files in missing.items():
        wiring = plan_wiring(operators_root.absolute(), folder)
        created = {**files, **wiring.created}
        apply_changes(created, wiring.extended)
        generated.append(GeneratedOperator(folder, tuple(sorted(created)), tuple(wiring.extended)))
    return generated


def _missing(folder: Path, wanted: Mapping[Path, str], command: str) -> dict[Path, str]:
    missing, edited = compare_with_disk({folder / path: text for path, text in wanted.items()})
    if edited:
        listed = "".join(f"\n  {path.relative_to(folder)}" for path in edited)
        raise UsageError(
            f"{folder} exists, and these files differ from what {command} writes:{listed}\n"
            "Nothing was changed. Choose another name, or move these files away to have them written again."
        )
    return missing


def operator_files(
    name: str, ai_cpu: bool = False, repository: str = "math", matmul: bool = False, kind: Kind = "elementwise"
) -> dict[Path, str]:
    """By path inside the operator's folder. CMakeLists.txt, which makes the folder an operator, comes last."""
    kind = "matmul" if matmul else kind
    definition, socs = own_definition(kind, name), usual_socs(kind)
    if kind in ("rowwise", "reduction"):
        return requested_files(Requested(definition, None, name), kind, socs)
    starter = MatmulStarter.of(definition, ()) if kind == "matmul" else Starter(definition, StarterShapes(definition))
    values: dict[str, Any] = {"ai_cpu": ai_cpu, "repository": repository}
    if ai_cpu or kind == "matmul":
        own, shared = ("ai_cpu", _SHARED_WITH_AI_CPU) if ai_cpu else ("matmul", _SHARED_WITH_MATMUL)
        files = {path: text for each in shared for path, text in rendered("operator", starter, each, **values).items()}
        files |= rendered(own, starter, **values)
    else:
        files = rendered("operator", starter, **values)
    if not ai_cpu:
        # The test's tensors end inside a block, for which the addition has mode 1.
        files |= operator_tests(starter, socs, *(("matmul", None) if kind == "matmul" else ("operator", 1)))
    return {Path(path): files[path] for path in sorted(files, key=lambda path: (path == CMAKE_LISTS, path))}
