import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.verify.coverage.lines import FileCoverage
from tests.support.cli import opsrepo, replace_once, repository_with, succeeded

FOLDER = "ops/experimental/math/add_custom"
KERNEL = """
#include "kernel_operator.h"
#include "add_custom_tiling_data.h"
#include "add_custom_tiling_key.h"
#include "unused.h"
#include "../../../../../shared.h"
using namespace AscendC;

struct Limits { static const int64_t LONGEST = 99; };
template <typename T> __aicore__ inline T Least(const T& a, const T& b) { return a < b ? a : b; }

template <uint32_t mode>
__global__ __aicore__ void add_custom(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(AddCustomTilingData);
    GET_TILING_DATA(data, tiling);
    if (GetBlockIdx() != 0) {
        return;  // other cores
    }
    int64_t length = Least<int64_t>(Shared(data.totalLength), Limits::LONGEST);  // always
    if (length == 13) {
        __builtin_trap();  // crash
    }
    if (length == 77) {
        length = 0;  // folded away by an optimiser, were it not for "<b>"
    }
    for (int64_t i = 0; i < length; ++i) {
        if constexpr (sizeof(DTYPE_Y) == 2) {
            ((half*)y)[i] = (float)((half*)x1)[i] + (float)((half*)x2)[i];  // narrow
        } else {
            ((DTYPE_Y*)y)[i] = ((DTYPE_Y*)x1)[i] + ((DTYPE_Y*)x2)[i];  // wide
        }
    }
}
"""
MARKS = ("other cores", "always", "crash", "folded", "narrow", "wide")
LINES = {mark: at for mark in MARKS for at, line in enumerate(KERNEL.split("\n"), 1) if f"// {mark}" in line}


def planted(folder):
    root = repository_with(folder / "覆盖 率", "add_custom")
    (root / FOLDER / "op_kernel/add_custom.h").unlink()
    (root / FOLDER / "op_kernel/add_custom.cpp").write_bytes(f"// 注释{KERNEL}".replace("\n", "\r\n").encode("gbk"))
    (root / FOLDER / "op_kernel/unused.h").write_text("template <typename T> T Unused(T a) { return a; }\n")
    (root / "shared.h").write_text("__aicore__ inline long Shared(long a) { return a; }\n")
    return root


@pytest.fixture(scope="module", params=["g++", "clang++"])
def measured(request, tmp_path_factory):
    if request.param == "clang++" and not [*Path("/usr/lib").glob("llvm*/lib/clang/*/lib/*/libclang_rt.profile*")]:
        pytest.skip("clang's profile library is not installed")
    root = planted(tmp_path_factory.mktemp("coverage"))

    def check(*more, status=0):
        done = opsrepo(root, "check", "--cov", "add_custom", "--json=-", *more, CXX=request.param)
        assert done.returncode == status, done.stderr
        coverage = json.loads(done.stdout)["reports"][0]["coverage"]
        missed = {os.path.relpath(each["file"], FOLDER): each["never_ran"] for each in coverage["files"]}
        marks = {mark for mark, line in LINES.items() if line in missed["op_kernel/add_custom.cpp"]}
        return marks, missed, done.stderr

    return root, check


def test_columns_are_merged_and_only_own_sources_are_listed(measured):
    root, check = measured
    marks, missed, text = check("--shape=5", "--html", root / "r.html")
    assert marks == {"other cores", "crash", "folded"}
    assert set(missed) == {
        "op_kernel/add_custom.cpp",
        "op_host/add_custom_tiling.cpp",
        "op_host/add_custom_infershape.cpp",
    }
    assert "op_kernel/unused.h: never ran" in text and text.splitlines()[-1].startswith("PASSED")
    page = (root / "r.html").read_text()
    assert f'<tr class="missed"><td>{LINES["folded"]}</td>' in page and "<b>" not in page and "注释" in page
    lcov = (root / "build/coverage.info").read_text().partition(f"SF:{root / FOLDER}/op_kernel/add_custom.cpp\n")[2]
    assert f"DA:{LINES['folded']},0\n" in lcov and f"DA:{LINES['always']}," in lcov


def test_each_run_counts_afresh_even_from_the_step_cache(measured):
    root, check = measured
    assert check("--shape=5", "--dtype=float16")[0] == {"other cores", "crash", "folded", "wide"}
    shutil.rmtree(root / "build")
    marks, missed, _ = check("--shape=5", "--tiling-only", "--lcov", root / "other.info")
    assert marks == set(MARKS)
    assert len(missed["op_host/add_custom_tiling.cpp"]) < 15
    assert (root / "other.info").exists() and not (root / "build/coverage.info").exists()


def test_a_crashed_case_leaves_its_counts(measured):
    marks, _, _ = measured[1]("--shape=13", "--dtype=float32", status=1)
    assert "always" not in marks and "narrow" in marks


def test_counters_hide_no_fault_and_reach_no_package(tmp_path):
    root = planted(tmp_path)
    replace_once(root / "shared.h", "return a;", "return a + 64;")
    done = opsrepo(root, "check", "add_custom", "--cov", "--shape=5", "--dtype=int32")
    assert (done.returncode, "[gm-bounds]" in done.stdout) == (1, True)
    succeeded(opsrepo(root, "pkg"))
    with zipfile.ZipFile(*root.glob("build_out/*.run")) as package:
        assert not [name for name in package.namelist() if b".gcda" in package.read(name)]


def test_a_missing_reader_is_named_before_anything_is_built(tmp_path):
    root = repository_with(tmp_path, "add_custom")
    done = opsrepo(root, "check", "add_custom", "--cov", GCOV="no-such-gcov")
    assert (done.returncode, "--cov needs no-such-gcov" in done.stderr, (root / "build").exists()) == (2, True, False)


@given(st.dictionaries(st.integers(1, 30), st.integers(0, 2)))
def test_ranges_hold_exactly_the_lines_that_never_ran(counts):
    text = FileCoverage(Path(), "", (), counts).missed_ranges
    ends = [[*map(int, each.split("-"))] for each in text.split(", ") if each]
    listed = {line for each in ends for line in range(each[0], each[-1] + 1)}
    assert listed & counts.keys() == {line for line, count in counts.items() if count == 0}
