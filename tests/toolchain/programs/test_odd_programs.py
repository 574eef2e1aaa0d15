"""Legal programs that are unusual in how they are written, built or started."""

from pathlib import Path

import pytest

from tests.support.cli import succeeded

HERE = Path(__file__).parent
TWO = """#include "kernel_operator.h"
#define AMOUNT 2
#include "odd_header.h"
void StampTwo(int32_t* sums) { stamp<<<1, 0, nullptr>>>(sums); }
"""


@pytest.fixture(scope="module")
def run(typed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "two.asc").write_text(TWO)
    script = f"""
        bisheng -c '{HERE}/odd_kernels.asc' two.asc '-I{HERE}' --npu-arch=dav-2201 -std=gnu++11 -fno-sanitize=all
        bisheng '{HERE}/odd_main.cpp' odd_kernels.o two.o -o demo
        bisheng -shared odd_kernels.o two.o -o libodd.so
        g++ -DLOADS '{HERE}/odd_main.cpp' -ldl -o loader"""
    assert succeeded(typed(script, folder)).stderr == ""
    return lambda line: typed(line, folder)


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("text", "int a;\\\n;\n__global__ void k() {} = 0 0"),
        ("zero", "= 1 1"),
        ("struct", "= 0 5"),
        ("header", "= 1 2"),
        ("pointers", "= 0 2"),
    ],
)
def test_a_clean_run(run, word, printed):
    done = succeeded(run(f"DURING={word} ./demo"))
    assert (done.stdout, done.stderr) == (f"{printed}\n", "")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("DURING=struct-overrun ./demo", "error: [gm-bounds]"),
        ("DURING=hidden ./demo", "hides the kernel, or the launch of this template"),
        ("BEFORE=overrun ./demo", "error: [gm-bounds] a raw pointer reads up to 396 bytes"),
        ("AFTER=overrun ./demo", "error: [gm-bounds] a raw pointer reads up to 396 bytes"),
        ("DURING=zero AFTER=overrun ./loader", "error: [gm-bounds] a raw pointer reads up to 396 bytes"),
    ],
)
def test_an_error_counts_whenever_it_comes(run, line, told):
    done = run(line)
    assert done.returncode == 1 and told in done.stderr and done.stderr.count("opsrepo: FAILED") == 1


@pytest.mark.parametrize(
    ("word", "told"), [("struct-unawaited", "[stream-order]"), ("unmarked", "[host-code] this launches a function")]
)
def test_a_warning(run, word, told):
    assert f"warning: {told}" in succeeded(run(f"DURING={word} ./demo")).stderr


def test_the_standard_streams_may_be_closed(run):
    succeeded(run("DURING=zero ./demo <&- >&- 2>&-"))
    assert run("DURING=overrun ./demo 2>&-").stdout == "= 0 0\n"
