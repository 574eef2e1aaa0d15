"""Kernels that bisheng builds with --enable-simt."""

from pathlib import Path

import pytest

from opsrepo.toolchain.simt_functions import rewrite_thread_functions
from tests.support.cli import succeeded

SOURCE = Path(__file__).with_name("threads.asc")


@pytest.fixture(scope="module")
def run(typed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    assert succeeded(typed(f"bisheng '{SOURCE}' --npu-arch=dav-3510 --enable-simt -o demo", folder)).stderr == ""
    return lambda word: typed(f"OPSREPO_JOURNAL= ./demo {word}", folder)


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
