"""A whole tree in which some operators cannot be built."""

import json
import tarfile

import pytest

from tests.support import tiny
from tests.support.cli import opsrepo, succeeded
from tests.support.packages import write_tree


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tiny.write_repository(tmp_path_factory.mktemp("left_out"))
    files = {p.relative_to(root / tiny.OPERATOR): p.read_text() for p in (root / tiny.OPERATOR).rglob("*.*")}
    for name in ("one", "two"):
        renamed = {
            str(path).replace("tiny", name): text.replace("tiny", name).replace("Tiny", name.title())
            for path, text in files.items()
        }
        renamed[f"op_kernel/{name}.cpp"] = '#include "absent/unit.h"'
        write_tree(root / "ops/math" / name, renamed)
    unlinked = (
        'int Undefined();\nextern "C" __attribute__((visibility("default"))) int aclnnMore() { return Undefined(); }'
    )
    renamed = {
        str(path).replace("tiny", "four"): text.replace("tiny", "four").replace("Tiny", "Four")
        for path, text in files.items()
    }
    write_tree(root / "ops/math/four", {**renamed, "op_api/aclnn_more.cpp": unlinked})
    write_tree(root, {"ops/math/three/CMakeLists.txt": "add_all_modules_sources(", "ops/math/three/op_host/a": ""})
    with (root / tiny.OPERATOR / "CMakeLists.txt").open("a") as lists:
        lists.write("add_ops_compile_options(OP_NAME Tinny OPTIONS -DX)\nadd_kernel_sources(OPTIONS --strange)")
    return root


def test_every_failure_is_reported_by_cause(tree):
    done = opsrepo(tree, "pkg")
    assert done.returncode == 1 and not (tree / "build_out").exists()
    assert "3 of 5 operators cannot be built:\n    2  " in done.stderr and "ops/math/one, ops/math/two\n" in done.stderr
    assert "has no closing" in done.stderr and "--skip-unsupported" in done.stderr
    assert "for 'Tinny', which this folder does not define" in done.stderr and "--strange has no effect" in done.stderr


def test_the_rest_is_packed_and_which_explains_what_was_left_out(tree):
    done = succeeded(opsrepo(tree, "pkg", "--skip-unsupported", "--static"))
    assert "left out, as they cannot be built" in done.stderr and "ops/math/one, ops/math/two" in done.stderr
    run_file, static = done.stdout.split()
    with tarfile.open(static) as archive:
        (record,) = (archive.extractfile(each).read().decode() for each in archive if "left_out" in each.name)
    causes = dict(line.split(": ", 1) for line in record.splitlines())
    assert [*causes] == [f"ops/math/{name}" for name in ("four", "one", "three", "two")]
    assert "Undefined" in causes["ops/math/four"] and str(tree) not in record
    succeeded(opsrepo(tree, "install", run_file, "--full"))
    succeeded(opsrepo(tree, "which", "tiny"))
    (problem,) = json.loads(opsrepo(tree, "which", "aclnnTwo", "--json").stdout)["problems"]
    assert "left out ops/math/two" in problem and "absent/unit.h" in problem
