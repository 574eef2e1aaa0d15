"""A second installation that shares the cache, in folders whose names mean something to C++, shells, HTML and XML."""

import shutil
import sys
import zipfile
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from opsrepo.model.errors import UsageError
from opsrepo.toolchain.compiler import Compiler
from tests.support.cli import ROOT, opsrepo, replace_once, repository_with, run, succeeded
from tests.support.packages import write_tree

NAME = '算子 it\'s "q" $(touch ran) `touch ran` &<b>%s#,' + ("" if Compiler().is_clang else "=")
KERNEL = "ops/experimental/math/add_custom/op_kernel/add_custom.h"


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    top = tmp_path_factory.mktemp("odd")
    plain, root = (repository_with(top / name, "add_custom") for name in ("plain", NAME))
    # The checkout builds the toolkit, if no other test has.
    succeeded(opsrepo(plain, "pkg", "--ops=add_custom"))
    shutil.copytree(ROOT / "opsrepo", top / "site/opsrepo")
    variables = {"PYTHONPATH": top / "site", "OPSREPO_HOME": top / f"{NAME} home", "OPSREPO_CACHE_LIMIT": 0}

    def shell(script):
        define = 'python=$0; opsrepo() { "$python" -m opsrepo "$@"; }'
        return run(["bash", "-ec", f"{define}\n{script}", sys.executable], cwd=root, **variables)

    succeeded(shell("opsrepo pkg --ops=add_custom"))
    yield SimpleNamespace(plain=plain, root=root, shell=shell)
    assert list(top.rglob("ran")) == []


def test_the_package_is_the_same(odd):
    def checksums(root):
        with zipfile.ZipFile(next(root.glob("build_out/*.run"))) as archive:
            return {each.filename: each.CRC for each in archive.infolist()}

    assert checksums(odd.root) == checksums(odd.plain)


def test_the_scripts_take_the_names_as_text(odd):
    done = odd.shell("""
        eval "$(opsrepo env)"
        source "$ASCEND_HOME_PATH/set_env.sh"
        sh build_out/*.run --install-path="$PWD/build/installed"
        source build/installed/vendors/custom_math/bin/set_env.bash
        opsrepo run_example add_custom eager cust
        build/installed/vendors/custom_math/scripts/uninstall.sh
    """)
    assert f"Using add_custom from {odd.root}/build/installed/" in succeeded(done).stdout + done.stderr


def test_the_reports_take_the_names_as_text(odd):
    replace_once(odd.root / KERNEL, "yQueue_.EnQue(y);", "yQueue_.EnQue(y); y.GetValue(1 << 20);")
    line = (odd.root / KERNEL).read_text().partition("1 << 20")[0].count("\n") + 1
    # The page does not name the repository's folder.
    (odd.root / "build/<b>%s.py").write_text("def add(a, b): return a + b")
    flags = "--dtype float32 --shape 8 --reference 'build/<b>%s.py:add' --junit build/r.xml --html build/r.html"
    done = odd.shell(f"opsrepo check add_custom {flags}")
    place = f"{odd.root / KERNEL}:{line}: error: "
    assert done.returncode == 1
    assert place in done.stdout + done.stderr
    assert place in "".join(ElementTree.parse(odd.root / "build/r.xml").getroot().itertext())
    page = (odd.root / "build/r.html").read_text("utf-8")
    assert "&lt;b&gt;%s" in page
    assert "<b>%s" not in page


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
def test_clang_is_not_given_a_path_that_it_would_garble(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "clang++")
    (tmp_path / "a.cpp").write_text("")
    Compiler().compile(tmp_path / "a.cpp", tmp_path / "a.o", ["-c", "-ffile-prefix-map=/plain=.", "-DA=B=C"])
    with pytest.raises(UsageError, match=r"/a=b: clang\+\+ garbles"):
        Compiler().compile(tmp_path / "a.cpp", tmp_path / "a.o", ["-c", "-ffile-prefix-map=/a=b=."])


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
def test_clang_includes_a_header_from_a_folder_with_a_quote(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "clang++")
    write_tree(tmp_path, {"a.cpp": "static_assert(ONE == 1);", 'a"b/one.h': "#define ONE 1"})
    Compiler().compile(tmp_path / "a.cpp", tmp_path / "a.o", ["-c", "-include", tmp_path / 'a"b/one.h'])
    assert (tmp_path / "a.o").exists()
