"""An operator of some kind for any definition: what msopgen would write, in the layout of a repository."""

from collections.abc import Sequence
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import Soc, soc_named
from opsrepo.project.prototype_json import Requested, read_prototypes
from opsrepo.scaffold.ascend_c_project import operator_sources
from opsrepo.scaffold.conversion.layout import Sources, arrange
from opsrepo.scaffold.example_call import ExampleCall
from opsrepo.scaffold.kinds import Kind
from opsrepo.scaffold.matmul_starter import MatmulStarter
from opsrepo.scaffold.operator_tests import operator_tests
from opsrepo.scaffold.rendering import rendered
from opsrepo.scaffold.row_starter import RowStarter
from opsrepo.scaffold.starter import Starter
from opsrepo.scaffold.starter_shapes import StarterShapes


def usual_socs(kind: Kind) -> list[Soc]:
    return [*map(soc_named, ("ascend910b", "ascend910_93", "ascend950", *["ascend310b"] * (kind == "elementwise")))]


def prototype_files(
    prototype: Path, name: str, soc: Soc, shape_texts: Sequence[str] = (), kind: Kind = "elementwise"
) -> dict[Path, str]:
    """`soc` is the repository's own. `shape_texts` are the values of --shape."""
    offered = read_prototypes(prototype)
    requested = next((each for each in offered if each.name == name), None)
    if requested is None:
        names = " or ".join(each.name for each in offered)
        raise UsageError(f"{prototype}: describes no operator '{name}'. End the operator's folder with {names}.")
    # Only the elementwise kernel has a form for every SoC.
    socs = dict.fromkeys([*usual_socs(kind), *[soc] * (soc.has_ascend_c and kind == "elementwise")])
    return requested_files(requested, kind, [*socs], shape_texts)


def requested_files(
    requested: Requested, kind: Kind, socs: Sequence[Soc], shape_texts: Sequence[str] = ()
) -> dict[Path, str]:
    definition, name = requested.definition, requested.name
    starter = _starter(requested, kind, shape_texts)
    texts = {path.as_posix(): text for path, text in operator_sources(requested, socs, starter.shapes).items()}
    host = texts.pop(f"op_host/{name}.cpp")
    files = arrange(Sources(name, definition, host, f"op_kernel/{name}.cpp", texts)).files
    files |= rendered("from_json", starter, kind=kind, socs=socs, call=ExampleCall(definition, starter.shapes))
    if kind == "elementwise":
        files |= operator_tests(starter, socs, "from_json", mode=0)
    else:
        del files[f"op_host/{name}_tiling.h"], files[f"op_kernel/{name}_tiling_key.h"]
        folder = "matmul" if kind == "matmul" else "rows"
        for pattern in ("op_kernel/*", "op_host/*_tiling.cpp", "tests/assets/*"):
            files |= rendered(folder, starter, pattern)
        files |= operator_tests(starter, socs, folder)
    # CMakeLists.txt, which makes the folder an operator, comes last.
    return {Path(path): files[path] for path in sorted(files, key=lambda path: path == "CMakeLists.txt")}


def _starter(requested: Requested, kind: Kind, shape_texts: Sequence[str]) -> Starter:
    definition = requested.definition
    if kind == "elementwise":
        return Starter(definition, StarterShapes(definition, shape_texts))
    if kind == "matmul":
        return MatmulStarter.of(definition, shape_texts)
    return RowStarter.of(definition, shape_texts, reduces=kind == "reduction")
