"""genop: a complete, working operator from templates."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.model.errors import UsageError
from opsrepo.model.names import pascal_case
from opsrepo.project.cmake import CMAKE_LISTS
from opsrepo.scaffold.changes import apply_changes, compare_with_disk
from opsrepo.scaffold.cmake_wiring import plan_wiring
from opsrepo.scaffold.naming import operator_folder

_TEMPLATES = Path(__file__).parent / "templates" / "operator"
_AI_CPU_TEMPLATES = _TEMPLATES.with_name("ai_cpu")
_SHARED_WITH_AI_CPU = ("CMakeLists.txt*", "op_graph/*", "op_host/*_infershape*", "examples/test_geir_*", "assets/*")
_MATMUL_TEMPLATES = _TEMPLATES.with_name("matmul")
_SHARED_WITH_MATMUL = ("CMakeLists.txt*", "op_graph/*_graph_infer*")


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
    operators_root: Path, spec: str, ai_cpu: bool = False, repository: str = "math", matmul: bool = False
) -> GeneratedOperator:
    """`spec` is [experimental/]CLASS/NAME."""
    folder = operator_folder(operators_root.absolute(), spec)
    return write_operators(operators_root, {folder: operator_files(folder.name, ai_cpu, repository, matmul)})[0]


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
            "Nothing was changed. Choose another name, or move these files away to have them written afresh."
        )
    return missing


def operator_files(name: str, ai_cpu: bool = False, repository: str = "math", matmul: bool = False) -> dict[Path, str]:
    """By path inside the operator's folder. CMakeLists.txt, which makes the folder an operator, comes last."""
    found = [(path, _TEMPLATES) for path in _TEMPLATES.rglob("*.j2")]
    if ai_cpu or matmul:
        own, shared = (_AI_CPU_TEMPLATES, _SHARED_WITH_AI_CPU) if ai_cpu else (_MATMUL_TEMPLATES, _SHARED_WITH_MATMUL)
        found = [each for each in found if any(map(each[0].match, shared))]
        found += [(path, own) for path in own.rglob("*.j2")]
    templates = {path.relative_to(folder).as_posix(): folder for path, folder in found}
    values = {"name": name, "Name": pascal_case(name), "NAME": name.upper(), "ai_cpu": ai_cpu, "repository": repository}
    return {
        Path(template.removesuffix(".j2").replace("NAME", name)): render(template, templates[template], **values)
        for template in sorted(templates, key=lambda template: (template.startswith(CMAKE_LISTS), template))
    }
