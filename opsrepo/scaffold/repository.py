"""init: the files that make a folder an operator repository."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli

from opsrepo.codegen.render import render
from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.project.build_script import cann_script
from opsrepo.project.repository import Repository
from opsrepo.project.settings import Settings, checked_setting, read_settings
from opsrepo.scaffold.changes import apply_changes, compare_with_disk

REQUIREMENTS = "requirements-opsrepo.txt"

_TEMPLATES = Path(__file__).parent / "templates" / "repository"
_FILES = {
    ".gitattributes": "gitattributes.j2",
    ".github/workflows/operators.yml": "workflow.yml.j2",
    ".gitignore": "gitignore.j2",
    "build.sh": "build.sh.j2",
    "dodo.py": "dodo.py.j2",
    REQUIREMENTS: "requirements.txt.j2",
}


@dataclass(frozen=True)
class GeneratedRepository:
    created: tuple[Path, ...]
    extended: tuple[Path, ...]
    kept: tuple[Path, ...]
    """Files of the user's that stand where one of ours would."""


def generate_repository(
    root: Path, chosen: Mapping[str, str], source: str | None, commands: list[str]
) -> GeneratedRepository:
    """`chosen` holds settings, `source` is the URL that pip installs opsrepo from, and doit gets the `commands`."""
    if os.path.lexists(root) and not root.is_dir():
        raise UsageError(f"{root} is not a folder. Give init a new folder, or one that holds operators.")
    present = read_settings(root)
    changes: dict[str, Any] = {key: checked_setting(key, value) for key, value in chosen.items()}
    settings = replace(present, **changes)
    facts = {"source": source, "has_cann_script": cann_script(root) is not None}
    files = {root / name: render(template, _TEMPLATES, **facts) for name, template in _FILES.items()}
    if not (root / "ops").exists() and not Repository(root, settings).operators():
        files[root / "ops" / ".gitkeep"] = ""
    project, extended = root / "pyproject.toml", {}
    if not os.path.lexists(project):
        files[project] = _missing_tables({}, settings, commands)
    elif content := _extended_project(project, settings, settings != present, commands):
        extended[project] = content
    created, kept = compare_with_disk(files)
    apply_changes(created, extended)
    return GeneratedRepository(tuple(sorted(created)), tuple(extended), tuple(kept))


def _missing_tables(tools: Mapping[str, Any], settings: Settings, commands: list[str]) -> str:
    plugins = tools.get("doit", {}).get("plugins", {})
    missing = {"opsrepo"} - tools.keys() | {"command", "backend"} - plugins.keys()
    return render("pyproject.toml.j2", _TEMPLATES, missing=missing, settings=settings, commands=commands).lstrip()


def _extended_project(path: Path, settings: Settings, changed: bool, commands: list[str]) -> bytes | None:
    text = read_text(path)
    try:
        tools = tomli.loads(text).get("tool", {})
        tables = _missing_tables(tools, settings, commands)
        tomli.loads(f"{text}\n{tables}")
    except (ValueError, AttributeError) as error:
        raise UsageError(f"{path}: opsrepo's tables cannot be added ({error}). Nothing was changed.") from None
    if changed and "opsrepo" in tools:
        raise UsageError(f"{path} has other settings already. Edit [tool.opsrepo] there. Nothing was changed.")
    old = path.read_bytes()
    if tables and b"\0" in old:
        raise UsageError(f"{path} is UTF-16, which doit cannot read. Save it as UTF-8. Nothing was changed.")
    addition = ("\n" if old.endswith(b"\n") else "\n\n") + tables
    return old + addition.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode() if tables else None
