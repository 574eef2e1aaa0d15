"""A repository's settings: `[tool.opsrepo]` in pyproject.toml, else its CMake files, else defaults."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.soc import DEFAULT_SOC, Soc, soc_named
from opsrepo.project.cmake import evaluate
from opsrepo.project.cmake_syntax import consult

_KEYS = ("name", "version", "vendor", "soc", "include_dirs")
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")
_VERSION = re.compile(r"[0-9][A-Za-z0-9.+-]{0,63}")


@dataclass(frozen=True)
class Settings:
    name: str = "math"
    """The `math` in artifact names."""
    version: str = "1.0.0"
    vendor: str = "custom"
    soc: Soc = DEFAULT_SOC
    include_dirs: tuple[Path, ...] = ()


def checked_name(value: str, what: str) -> str:
    """A vendor's or repository's name becomes part of file names, config.ini and C identifiers."""
    if not _NAME.fullmatch(value):
        raise UsageError(
            f"{what} {value[:80]!r} must be 1 to 64 ASCII letters, digits, '_' or '-', and not start with '-'."
        )
    return value


def read_settings(root: Path) -> Settings:
    readers = {
        "CMakeLists.txt": _from_cmake_lists,
        "version.cmake": _from_version_cmake,
        "pyproject.toml": _from_pyproject,
    }
    layers = {root / name: read(root / name) for name, read in readers.items()}
    consult(*layers)
    chosen: dict[str, Any] = {}
    for path, values in layers.items():
        try:
            if "include_dirs" in values:
                chosen["include_dirs"] = _checked_folders(values.pop("include_dirs"), root)
            chosen.update({key: checked_setting(key, value) for key, value in values.items()})
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
    return Settings(**chosen)


def _checked_folders(value: object, root: Path) -> tuple[Path, ...]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise UsageError('the setting include_dirs must be a list of folders, such as ["utils/inc"].')
    folders = tuple(Path(os.path.normpath(root / each.strip().replace("\\", "/"))) for each in value)
    for given, folder in zip(value, folders, strict=True):
        if not os.path.isdir(folder):
            raise UsageError(f"include_dirs names {given[:200]!r}, which is no folder. Give it relative to {root}.")
    return folders


def checked_setting(key: str, value: object) -> str | Soc:
    if key not in _KEYS:
        raise UsageError(
            f"[tool.opsrepo] has no setting '{key}'.{did_you_mean(key.removesuffix('_name'), _KEYS)} "
            f"The settings are {', '.join(_KEYS)}."
        )
    if not isinstance(value, str):
        raise UsageError(f"the setting {key} must be a string in quotes.")
    value = value.strip()
    if key == "soc":
        return soc_named(value)
    if key != "version":
        return checked_name(value, f"the {key}")
    if not _VERSION.fullmatch(value):
        raise UsageError(f"the version {value[:80]!r} should look like 1.2.0.")
    return value


def _from_cmake_lists(path: Path) -> dict[str, object]:
    named = path.is_file() and re.search(
        r"(?im)^set\s*\(\s*(?-i:PKG_NAME)\s+\"?(\w{1,64})\"?\s*\)", read_text(path), re.ASCII
    )
    return {"name": named[1]} if named else {}


def _from_version_cmake(path: Path) -> dict[str, object]:
    if path.is_file():
        for call in evaluate(path, {}):
            if call.name in ("set_cann_package", "set_package") and call.arguments[1:2] == ("VERSION",):
                name = re.sub("^ops[-_]", "", call.arguments[0])
                return {"name": name, "version": "".join(call.arguments[2:3])}
    return {}


def _from_pyproject(path: Path) -> dict[str, object]:
    if not path.is_file():
        return {}
    import tomli

    try:
        document = tomli.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}.") from None
    for outer, tools in document.items():
        for inner in tools if outer.lower() in ("tool", "tools") and isinstance(tools, dict) else ():
            if re.sub("[-_]", "", inner.lower()) == "opsrepo" and (outer, inner) != ("tool", "opsrepo"):
                raise UsageError(f"{path}: write [{outer}.{inner}] as [tool.opsrepo].")
    tools = document.get("tool")
    table = tools.get("opsrepo", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise UsageError(f"{path}: tool.opsrepo must be a table, headed [tool.opsrepo].")
    return table
