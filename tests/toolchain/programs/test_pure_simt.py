"""Kernels that bisheng builds with --enable-simt."""

import csv
from pathlib import Path

import pytest

from opsrepo.model.soc import soc_named
from opsrepo.toolchain.kernels.simt_functions import rewrite_thread_functions
from tests.support.cli import succeeded

SOURCE = Path(__file__).with_name("threads.asc")


@pytest.fixture(scope="module")
def run(typed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    assert succeeded(typed(f"bisheng '{SOURCE}' --npu-arch=dav-3510 --enable-simt -o demo", folder)).stderr == ""
    return lambda word, variables="": typed(f"OPSREPO_JOURNAL= {variables} ./demo {word}", folder)


def diverged(lane):
    counts = 100 * (8 + 2 * (lane < 2)) + 8
    for skipping in range(2):
        if lane != skipping:
            counts += (2000 if lane < 3 else 5) + 10000 * (3 + skipping) * (lane % 2 == 0)
    return counts


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("places", [1000, 1001, 1010, 1011, 1100, 1101, 1110, 1111]),
        ("reverse", range(2057, 2049, -1)),
        ("diverge", [diverged(lane) for lane in range(8)]),
    ],
)
def test_a_clean_run(run, word, values):
    done = succeeded(run(word))
    assert (done.stdout.split(), done.stderr) == (list(map(str, values)), "")


def test_its_profile_has_the_start_of_a_simt_kernel_and_counts_the_c_librarys_sines(run, tmp_path):
    succeeded(run("sines", f"OPSREPO_PROFILE_REPORT='{tmp_path}'"))
    [row] = csv.DictReader((tmp_path / "OpBasicInfo.csv").read_text().splitlines())
    soc = soc_named("ascend950")
    start, each = (
        soc.timing.simt_launch + soc.timing.simt_block_start,
        soc.timing.long_function + soc.timing.large_angle,
    )
    assert float(row["Task Duration(us)"]) * soc.mhz == pytest.approx(
        start + 32 * each + soc.timing.thread_barrier, abs=30
    )


@pytest.mark.parametrize(
    ("word", "mark", "finding"),
    [
        ("bound", "bounded", "error: [truncated-count]"),
        ("default", "unbounded", "error: [truncated-count]"),
        ("undeclared", "staged", "warning: [ub-bounds]"),
    ],
)
def test_a_launch_keeps_to_what_is_declared(run, word, mark, finding):
    [line] = [n for n, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith(f"// {mark}")]
    assert f"{SOURCE}:{line}: {finding}" in run(word).stderr


def test_a_bound_on_a_declaration_alone_is_not_taken_for_the_default():
    threads, bound = "__attribute__((opsrepo_threads))", "__attribute__((opsrepo_bound(N * 2)))"
    text = rewrite_thread_functions(
        f"struct A {{ static {threads} {bound} void Run(int); }};\n{threads} void A::Run(int) {{}}\n"
        f"template <int N> {bound} {threads} void Own(int x = f()) {{}}\n{threads} void Plain() {{}}\n"
        f"{threads} __attribute__((opsrepo_bound((64)))) void Few(); {threads} void Few() {{}}"
    )
    assert [line.partition("CheckBound")[2][:9] for line in text.splitlines()] == [
        "",
        "<(2048)>(",
        "<(N * 2)>",
        "<(1024)>(",
        "<((64))>(",
    ]


MIXED = """#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"
struct Work { static __simt_vf__ __launch_bounds__(64) inline void Threads(); };
__simt_vf__ inline void Work::Threads() {}
__global__ __vector__ void Start(int rows) { asc_vf_call<Work::Threads>(dim3(32, rows)); }
int main(int, char** words)
{
    aclrtSetDevice(0);
    Start<<<1, 0, nullptr>>>(atoi(words[1]));
    aclrtSynchronizeDevice();
}
"""


def test_a_thread_function_in_a_mixed_kernel_keeps_to_its_bound_too(typed, tmp_path):
    (tmp_path / "mixed.asc").write_text(MIXED)
    built = typed("bisheng mixed.asc --npu-arch=dav-3510 -o demo && OPSREPO_JOURNAL= ./demo 2", tmp_path)
    assert succeeded(built).stderr == ""
    assert "mixed.asc:5: error: [truncated-count]" in typed("OPSREPO_JOURNAL= ./demo 3", tmp_path).stderr
