"""msopgen gen: a standalone project from JSON prototypes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.scaffold.ascend_c_project import ascend_c_files
from opsrepo.scaffold.changes import apply_changes, compare_with_disk
from opsrepo.scaffold.dsl_project import dsl_files
from opsrepo.scaffold.project_request import ProjectFiles, ProjectRequest

__all__ = ["GeneratedProject", "ProjectRequest", "generate_project"]

_WRITERS: dict[str, Callable[[ProjectRequest], ProjectFiles]] = {"cpp": ascend_c_files, "py": dsl_files}
"""By language."""


@dataclass(frozen=True)
class GeneratedProject:
    created: list[Path]
    kept: list[Path]
    """Those that exist with other content. Both lists are relative to the project."""


def generate_project(folder: Path, request: ProjectRequest) -> GeneratedProject:
    """Writes the files that are missing. One operator's sources fit together, so none joins another's edits."""
    files = _WRITERS[request.language](request)
    if request.adding and not (folder / "build.sh").is_file():
        raise UsageError(f"{folder}: -m 1 adds to a project, but there is no build.sh here. Leave out -m 1.")
    wanted = {path: text for group in (*files.operators, files.shared) for path, text in group.items()}
    missing, differing = compare_with_disk({folder / path: text for path, text in wanted.items()})
    kept = [path.relative_to(folder) for path in differing]
    if edited := [path for path in kept if path not in files.shared]:
        listed = "".join(f"\n  {path}" for path in edited)
        raise UsageError(
            f"{folder} exists, and these sources differ from what msopgen writes:{listed}\nNothing was changed. "
            "Choose another -out, name a new operator with -op, or move these files away to have them written again."
        )
    apply_changes(missing, {})
    return GeneratedProject(sorted(path.relative_to(folder) for path in missing), kept)
