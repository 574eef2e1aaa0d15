"""Where a test program runs: a small copy of the repository, so that its scripts never write to the sources."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from opsrepo.build.runs.unit_tests import UnitProgram
from opsrepo.files import read_text
from opsrepo.project.repository import Repository
from opsrepo.project.unit_tests import KERNEL_TESTS_RUN_IN

_TEST_PATH = re.compile(r"(?:[\w-]+/)+tests/(?:ut|st)\b")
_NOT_COPIED = shutil.ignore_patterns(".git", "__pycache__", "build", "build_out")


def lay_out(folder: Path, program: UnitProgram, repository: Repository) -> Path:
    """Fills `folder` afresh, and returns the working directory, which lies where CANN's build has it."""
    root = repository.root
    shutil.rmtree(folder, ignore_errors=True)
    working = folder / KERNEL_TESTS_RUN_IN.with_name(program.kind)
    working.mkdir(parents=True)
    wanted = [
        (path, path.relative_to(root)) for path in (program.operator.folder, *_named_folders(program, repository))
    ]
    for source, target in (*wanted, *program.copies):
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        # Links are followed, or a script could write through one.
        if source.is_dir():
            shutil.copytree(source, folder / target, ignore=_ignored, dirs_exist_ok=True)
        elif source.is_file():
            shutil.copy(source, folder / target)
    # __FILE__ starts at the root, and some tests find their data from it.
    top = program.operator.folder.relative_to(root).parts[0]
    if not (working / top).exists():
        (working / top).symlink_to(folder / top)
    return working


def _ignored(folder: str, names: list[str]) -> set[str]:
    def leads_nowhere(path: Path) -> bool:
        return path.is_symlink() and (not path.exists() or Path(folder).resolve().is_relative_to(path.resolve()))

    return {*_NOT_COPIED(folder, names), *(name for name in names if leads_nowhere(Path(folder, name)))}


def _named_folders(program: UnitProgram, repository: Repository) -> Iterator[Path]:
    """Other operators' tests that this one's source names, to borrow their scripts."""
    bases = dict.fromkeys((repository.root, repository.operators_root, repository.operators_root / "experimental"))
    for name in dict.fromkeys(name for source in program.sources for name in _TEST_PATH.findall(read_text(source))):
        found = (base / name for base in bases)
        yield from (path for path in found if path.is_dir() and not path.is_relative_to(program.operator.folder))


def script_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Data scripts need NumPy. If the python3 on PATH lacks it, opsrepo's own Python goes first."""
    path = environment.get("PATH", os.defpath)
    python = shutil.which("python3", path=path)
    probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('numpy'))"
    if python is None or subprocess.run([python, "-c", probe], env=environment, capture_output=True).returncode:
        path = f"{os.path.dirname(sys.executable)}:{path}"
    return {**environment, "PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
