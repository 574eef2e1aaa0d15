"""Packages and repositories with made-up content, for tests that need no compiler."""

import os
import subprocess
from pathlib import Path

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.soc import soc_named
from opsrepo.package.layout import Identity
from opsrepo.package.manifest import MANIFEST_NAME, RUNTIME_NEEDED, Manifest, PackagedOperator
from opsrepo.package.writer import Contents, write_run_file


def write_tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def snapshot(folder):
    """Every file that can be read under the folder, with its content."""
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found if path.exists()}


def fake_package(
    folder,
    stamp="1",
    vendor="custom",
    kind="custom",
    soc="ascend910b",
    runtime=RUNTIME_NEEDED,
    dtypes=("float32",),
    op_type="Demo",
):
    """A .run file that provides one operator. `stamp` is in each file's content, and in one file's name."""
    identity = Identity(kind, "math", "1.0.0", vendor, soc_named(soc))
    layout = identity.layout
    columns = tuple(DTYPE_BY_NAME[name] for name in dtypes)
    x, y = (Parameter(name, "required", columns, ("ND",) * len(columns)) for name in "xy")
    kernel = f"{layout.kernels}/demo/Demo_{stamp}.o"
    operator = PackagedOperator(
        OperatorDefinition(op_type, (x,), (y,)), f"math/{op_type.lower()}", None, None, (folder / kernel,) * len(dtypes)
    )
    contents = Contents(links=layout.links)
    contents.add(MANIFEST_NAME, Manifest(kind, identity.name, soc, {op_type: operator}, runtime=runtime).text(folder))
    for name in (layout.api_library, layout.tiling_library, kernel):
        contents.add(name, stamp * 4000)
    path = folder / f"{identity.name}-{stamp}.run"
    write_run_file(path, identity, contents, runtime)
    return path


def run_script(*command, cwd=None, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
