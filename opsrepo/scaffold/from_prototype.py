"""genop --json: what msopgen would write, in the layout of a repository."""

from collections.abc import Sequence
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import Soc, soc_named
from opsrepo.project.prototype_json import read_prototypes
from opsrepo.scaffold.ascend_c_project import operator_sources
from opsrepo.scaffold.conversion.layout import Sources, arrange
from opsrepo.scaffold.starter import Starter
from opsrepo.scaffold.starter_shapes import StarterShapes

_TEMPLATES = Path(__file__).parent / "templates" / "from_json"
_USUAL_SOCS = ("ascend910b", "ascend910_93", "ascend950", "ascend310b")


def prototype_files(prototype: Path, name: str, soc: Soc, shape_texts: Sequence[str] = ()) -> dict[Path, str]:
    """`soc` is the repository's own. `shape_texts` are the values of --shape."""
    offered = read_prototypes(prototype)
    requested = next((each for each in offered if each.name == name), None)
    if requested is None:
        names = " or ".join(each.name for each in offered)
        raise UsageError(f"{prototype}: describes no operator '{name}'. End the operator's folder with {names}.")
    socs = [each for each in dict.fromkeys((*map(soc_named, _USUAL_SOCS), soc)) if each.has_ascend_c]
    shapes = StarterShapes(requested.definition, shape_texts)
    texts = {path.as_posix(): text for path, text in operator_sources(requested, socs, shapes).items()}
    definition, host = requested.definition, texts.pop(f"op_host/{name}.cpp")
    values = {"name": name, "Name": definition.type, "definition": definition, "starter": Starter(definition, shapes)}
    files = {each: render(f"{each}.j2", _TEMPLATES, **values) for each in ("README.md", "tests/assets/golden.py")}
    files |= arrange(Sources(name, definition, host, f"op_kernel/{name}.cpp", texts)).files
    return {Path(path): text for path, text in files.items()}
