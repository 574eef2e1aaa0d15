"""Renders a folder of an operator's templates."""

import keyword
from pathlib import Path

from opsrepo.codegen.prototype import literal
from opsrepo.codegen.render import render
from opsrepo.model.names import pascal_case, snake_case
from opsrepo.scaffold.starter import Starter

_TEMPLATES = Path(__file__).parent / "templates"


def rendered(folder: str, starter: Starter, pattern: str = "**/*", **values: object) -> dict[str, str]:
    """By path in the operator's folder. NAME in a template's path stands for the operator's name."""
    definition, root = starter.definition, _TEMPLATES / folder
    name = snake_case(definition.type)
    values |= {"name": name, "Name": definition.type, "NAME": name.upper()}
    values |= {"definition": definition, "starter": starter}
    values |= {"literal": literal, "pascal_case": pascal_case, "python_name": _python_name}
    paths = sorted(path.relative_to(root).as_posix() for path in root.glob(f"{pattern}.j2"))
    return {
        path.removesuffix(".j2").replace("NAME", name): render(f"{folder}/{path}", _TEMPLATES, **values)
        for path in paths
    }


def _python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name in ("np", "kwargs", "SLOPE") else name
