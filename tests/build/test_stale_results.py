"""Changes that a build could overlook. A result that outlives its sources is a false pass."""

import shutil
import uuid

import pytest

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.receipt import Receipt
from opsrepo.build.engine.runner import run_steps
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.checked_tiling import CheckedTiling
from opsrepo.build.runs.working_tree import define
from opsrepo.build.state import ContentChecker
from opsrepo.files import write_file
from opsrepo.fingerprints import stamp
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.project.repository import Repository
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.library import HOST, host_flags
from opsrepo.toolchain.kernels.sdk import kernel_flags, kernel_part
from opsrepo.toolchain.programs.example_prelude import suits_prelude
from tests.support import tiny
from tests.support.cli import opsrepo, replace_once, succeeded


@pytest.fixture
def root(tmp_path):
    return tmp_path / "repository"


def write(root, files):
    for name, text in files.items():
        write_file(root / name, text)


def preprocessed(root):
    """What a cached step makes of source/main.cpp."""
    context = BuildContext(Repository.open(root), DEFAULT_SOC, Compiler())
    source, output = root / "source/main.cpp", context.build_dir / "main.ii"
    flags = ["-E", "-P", *(f"-I{folder}" for folder in context.repository.include_dirs)]

    def action():
        return StepResult.of([context.compiler.compile(source, output, flags, root)])

    run_steps(context, [Step("test", str(root), action, [source], [output], settings=context.settings(), cached=True)])
    return output.read_text().strip()


@pytest.mark.parametrize(
    ("include", "files", "changed"),
    [
        ("../other/a.h", {"other/a.h": '#include "b.h"', "common/inc/b.h": "old"}, "other/b.h"),
        ("../other/a.h", {"other/a.h": '#if __has_include("b.h")\nnew\n#else\nold\n#endif'}, "other/b.h"),
        ("helpers/b.h", {"common/inc/helpers/b.h": "old"}, "helpers/b.h"),
        ("a.h", {"source/a.h": '#pragma GCC system_header\n#include "b.h"', "source/b.h": "old"}, "source/b.h"),
        ("b.h", {"../include/b.h": "old"}, "../include/b.h"),
    ],
    ids=["hides another", "is asked for", "in an earlier folder", "below a system header", "on the system path"],
)
def test_a_header(root, include, files, changed, monkeypatch):
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(root.parent / "include"))
    write(root, {"source/main.cpp": f'#include "{include}" // {uuid.uuid4()}', **files})
    assert preprocessed(root) == "old"
    write(root, {changed: "new"})
    assert preprocessed(root) == "new"


def test_a_header_above_a_linked_folder(root):
    write(root, {"real/source/main.cpp": '#include "../b.h"', "real/b.h": "old", "b.h": "another"})
    (root / "source").symlink_to("real/source")
    assert preprocessed(root) == "old"
    write(root, {"real/b.h": "new"})
    assert preprocessed(root) == "new"


def test_an_edit_between_a_step_and_the_saving_of_its_state(root, monkeypatch):
    write(root, {"source/main.cpp": '#include "b.h"', "source/b.h": "old"})
    get_state = ContentChecker.get_state

    def late(*arguments):
        write(root, {"source/b.h": "new"})
        return get_state(*arguments)

    monkeypatch.setattr(ContentChecker, "get_state", late)
    assert [preprocessed(root), preprocessed(root)] == ["old", "new"]


def test_a_receipt_sees_new_files_in_a_repository_that_is_also_a_virtual_environment(root):
    write(root, {"pyvenv.cfg": ""})
    Receipt(root, "pkg", None).keep("done", [], [], {})
    assert Receipt(root, "pkg", None).answer() == "done"
    write(root, {"math/new/CMakeLists.txt": ""})
    assert Receipt(root, "pkg", None).answer() is None


def test_a_receipt_holds_until_a_folder_appears_in_which_a_header_was_looked_for(root, tmp_path):
    write(root, {"pyproject.toml": ""})
    for folder in (root / "inc", root / ".hidden", tmp_path / "elsewhere"):
        Receipt(root, "pkg", None).keep("done", [], [], {}, [str(folder)])
        assert Receipt(root, "pkg", None).answer() == "done"
        folder.mkdir()
        assert Receipt(root, "pkg", None).answer() is None


def test_no_receipt_is_kept_if_another_build_wrote_an_object(root):
    write(root, {"build/a.o": "ours"})
    receipt, made = Receipt(root, "pkg", None), {f"{root}/build/a.o": stamp(root / "build/a.o")}
    write(root, {"build/a.o": "with other flags"})
    receipt.keep("done", [], [], made)
    assert Receipt(root, "pkg", None).answer() is None


def test_checked_tiling_links_borrowed_and_common_code_after_a_build_from_the_cache(checkout, compiler):
    replace_once(checkout / tiny.OPERATOR / "CMakeLists.txt", "ACLNNTYPE", "DEPENDENCIES lender ACLNNTYPE")
    files = {
        tiny.OFFSET: "int Lent();\n#define OFFSET Lent()\n",
        "ops/math/lender/CMakeLists.txt": "add_all_modules_sources()\n",
        "ops/math/lender/op_host/lender_tiling.cpp": "int Common();\nint Lent() { return Common(); }\n",
        "common/src/common.cpp": "int Common() { return 1; }\n",
    }
    write(checkout, files)
    for _ in range(2):
        shutil.rmtree(checkout / "build", ignore_errors=True)
        context = BuildContext(Repository.open(checkout), DEFAULT_SOC, compiler)
        (build,) = define(context, [context.repository.find("tiny")], None)
        run_steps(context, build.tiling_steps())
    checked = CheckedTiling(build)
    run_steps(context, [checked.step()])
    assert checked.library.is_file()


@pytest.mark.parametrize(("flags", "is_used"), [([], True), (["-O2"], False)])
def test_precompiled_headers_serve_only_their_own_level(root, flags, is_used):
    compiler = Compiler(flags=flags)
    if compiler.is_clang:
        pytest.skip("only g++ looks for them")
    write(root, {"host.cpp": "", "kernel.cpp": '#include "kernel_operator.h"'})
    for part, given in (
        (HOST, host_flags(compiler, root, [])),
        (kernel_part(DEFAULT_SOC), kernel_flags(compiler, DEFAULT_SOC) + flags),
    ):
        part.ensure(compiler)
        # -H marks a precompiled header that is used with "!".
        printed = compiler.compile(root / f"{part.name}.cpp", root / "out.o", ["-c", "-H", *given], root).warnings
        assert printed.startswith("! ") == is_used


@pytest.mark.parametrize(
    ("beginning", "suits"),
    [
        ("\ufeff/* 示例 */\r\n#include <iostream> // cout\r\n#include<vector>\r\n", True),
        ("#define _GLIBCXX_DEBUG\n#include <iostream>\n#include <vector>\n", False),
        ("#include <iostream>\n// #include <vector>\n", False),
    ],
)
def test_an_example_gets_the_precompiled_header_only_if_it_begins_like_it(root, compiler, beginning, suits):
    write(root, {"example.cpp": beginning})
    assert suits_prelude(compiler, root / "example.cpp") == (suits and not compiler.is_clang)


def test_the_libraries_of_any_level_are_in_one_place_and_never_of_the_other(checkout):
    library = checkout / "build/ascend910b/libophost_math.so"
    for level in ("", "-O2", ""):
        printed = succeeded(opsrepo(checkout, "build", "--ophost", *filter(None, [level]))).stdout
        assert (str(library) in printed, b"ascend910b-O2" in library.read_bytes()) == (True, bool(level))
