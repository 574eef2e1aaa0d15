import ctypes
import os
import select
import signal
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import opsrepo
from opsrepo import Spec
from opsrepo.model.errors import OpsrepoError, UsageError
from tests.support import blend
from tests.support.cli import ROOT, replace_once

X = np.array([1, 2, 3], np.float32)
OUT = (3, 1, 3)


@settings(max_examples=20)
@given(st.sampled_from(["float32", "float16", "int32"]), arrays.array_shapes(min_dims=0, min_side=0, max_side=9))
def test_any_shape_gives_what_numpy_gives(repo, dtype, shape):
    x, y = np.random.default_rng(0).uniform(-99, 99, (2, *shape)).astype(dtype)
    result = repo.op("add_custom")(x, y)
    assert (result.dtype, result.shape) == (dtype, shape)
    assert np.array_equal(result, x + y)


def test_strided_swapped_and_broadcast_arrays(repo):
    x = np.arange(24, dtype=np.float32).reshape(4, 6)
    out = np.zeros((3, 8), np.float32)
    target = out[:, ::2]
    assert repo.op("add_custom")(x.T[::-2].astype(">f4"), np.broadcast_to(np.float32(5), (3, 4)), out=target) is target
    assert np.array_equal(out[:, ::2], x.T[::-2] + 5)
    assert not out[:, 1::2].any()


class Foreign:
    """A tensor of another library. bfloat16 is exported by relabelling uint16, which NumPy can export."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, stream=None):
        if self.array.dtype != ml_dtypes.bfloat16:
            return self.array.__dlpack__()
        capsule = self.array.view(np.uint16).__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_uint8.from_address(address + 20).value = 4
        return capsule


def test_dlpack_tensors(repo):
    assert repo.op("add_custom")(Foreign(X), Foreign(X[::-1])).tolist() == [4, 4, 4]
    result = repo.op("arange")(*(Foreign(np.array([value], ml_dtypes.bfloat16)) for value in (1, 3, 0.5)))
    assert result.dtype == ml_dtypes.bfloat16
    assert result.tolist() == [1, 1.5, 2, 2.5]
    with pytest.raises(UsageError, match="not in the CPU's memory"):
        repo.op("add_custom")(Foreign(X, device=2), X)


@pytest.mark.parametrize(
    ("arguments", "out", "dtype", "expected"),
    [
        ((2, 11, 3), None, "int64", [2, 5, 8]),
        ((0, 1, 0.25), None, "float32", [0, 0.25, 0.5, 0.75]),
        ((np.int32(3), 0, -1), None, "int32", [3, 2, 1]),
        ((0, 2, 1), Spec(2, "bf16"), "bfloat16", [0, 1]),
        ((2**40, 2**40 + 2, 1), None, "int64", [2**40, 2**40 + 1]),
    ],
)
def test_plain_numbers_take_the_dtype_of_the_call(repo, arguments, out, dtype, expected):
    result = repo.op("arange")(*arguments, out=out)
    assert (result.dtype.name, result.tolist()) == (dtype, expected)


def test_lists_optionals_attributes_and_several_outputs(repo):
    op, state = repo.op("blend"), np.zeros(3, np.float32)
    total, count, updated = op([X, X, X], state, 10, out=OUT)
    assert (total.tolist(), count.tolist(), updated.tolist()) == ([30, 60, 90], [3], [1, 1, 1])
    assert not state.any()
    assert op([X], state, 1, X, out=OUT)[0].tolist() == [3, 6, 9]
    assert op([X], state, scale=1, bias=X, gain=0.5, negate=True, out=(3, 1, state))[0].tolist() == [-1.5, -3, -4.5]
    assert state.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "call", "message"),
    [
        ("add_custom", lambda op: op(X), r"needs 'x2'.*AddCustom\(x1, x2\) -> y"),
        ("add_custom", lambda op: op(X, X, X), r"takes 2 inputs, but got 3.*AddCustom\(x1, x2\)"),
        ("add_custom", lambda op: op(X, x1=X), "'x1' is given twice"),
        ("add_custom", lambda op: op(X, X.astype("f8")), r"(?s)x2=float64.*x1=float16, x2=float16, y=float16"),
        ("add_custom", lambda op: op(X, "text"), "must be an array"),
        ("add_custom", lambda op: op(X, Spec(3)), "has no elements"),
        ("add_custom", lambda op: op(X, X, out=np.broadcast_to(X, 3)), "read-only"),
        ("add_custom", lambda op: op(X, X, out=(-1,)), "is no shape"),
        ("arange", lambda op: op(np.int32(0), 2.5, 1), "does not take start=int32, end=2.5"),
        ("arange", lambda op: op(X, 2, 1), "'start' is a scalar"),
        ("blend", lambda op: op(X, X, 1, out=OUT), "'parts' is a list"),
        ("blend", lambda op: op([X], X, 1), "no shape inference. Pass out="),
        ("blend", lambda op: op([X], X, 1, out=(3, 1)), "each of the 3 outputs"),
        ("blend", lambda op: op([X], X, 1, out=(3, 1, 4)), "updated in place"),
        ("blend", lambda op: op([X], X, 1, gian=2, out=OUT), r"Did you mean 'gain'.*gain=2.0, negate=False"),
        ("blend", lambda op: op([X], X, 1, negate="no", out=OUT), "has type bool"),
    ],
)
def test_wrong_arguments_say_what_the_operator_takes(repo, name, call, message):
    with pytest.raises(UsageError, match=message):
        call(repo.op(name))


def test_a_refusal_carries_the_operators_own_words(repo):
    with pytest.raises(opsrepo.Refused, match="must have the same shape"):
        repo.op("add_custom")(X, X[:2])


def test_a_finding_raises_and_shows_the_poisoned_output(repo):
    with pytest.raises(opsrepo.FindingsError, match=r"error: \[unwritten-output\]") as caught:
        repo.op("blend")([X], X, 1, mischief="short", out=OUT)
    assert [finding.kind for finding in caught.value.findings] == ["unwritten-output"]
    assert np.array_equal(caught.value.outputs[0], [1, 2, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    ("mischief", "kind", "line"),
    [
        ("null", "kernel-fault", blend.line_of(blend.KERNEL, "// crashes")),
        ("divide", "host-fault", blend.line_of(blend.TILING, "// divides")),
        ("die", "kernel-fault", None),
    ],
)
def test_python_survives_a_crash(repo, mischief, kind, line):
    with pytest.raises(opsrepo.FindingsError) as caught:
        repo.op("blend")([X], X, 1, mischief=mischief, out=OUT)
    assert caught.value.findings[0].kind == kind
    assert line in (None, caught.value.findings[0].line)
    assert repo.op("add_custom")(X, X).tolist() == [2, 4, 6]


def test_one_process_serves_every_call_and_is_replaced_if_killed(repo):
    repo.op("add_custom")(X, X)
    first = repo.device.pid
    repo.op("arange")(0, 3, 1)
    assert repo.device.pid == first
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert repo.op("add_custom")(X, X).tolist() == [2, 4, 6]


def test_the_device_ends_when_python_is_killed(repo):
    script = (
        "import opsrepo, sys; assert 'numpy' not in sys.modules; repo = opsrepo.open(sys.argv[1]);"
        "repo.op('arange')(0, 3, 1); print(repo.device.pid, flush=True); sys.stdin.read()"
    )
    pidfd_open = 434  # The system call, which conda's Python does not wrap.
    with subprocess.Popen([sys.executable, "-c", script, repo.root], stdin=-1, stdout=-1, cwd=ROOT) as python:
        device = ctypes.CDLL(None).syscall(pidfd_open, int(python.stdout.readline()), 0)
        python.kill()
    assert select.select([device], [], [], 60)[0]
    os.close(device)


def test_tiling_alone_allocates_nothing(repo):
    tiling = repo.op("add_custom").tiling(Spec((2**20, 2**20), "float16"), Spec((2**20, 2**20)))
    assert (tiling.key, tiling.block_dim, tiling.workspace) == (0, 48, 0)
    assert tiling.fields["totalLength"] == 2**40
    assert tiling.output_shapes == ((2**20, 2**20),)
    assert repo.op("blend").tiling(
        [Spec(5)] * 4, Spec(5), 1, Spec(5), gain=0.25, negate=True, out=(5, 1, 5)
    ).fields == {
        "length": 5,
        "parts": 4,
        "flags": [1, 0],
        "options": {"gain": 0.25, "negate": 1},
    }


def test_an_output_beyond_memory_is_refused(repo):
    with pytest.raises(OpsrepoError, match="cannot allocate"):
        repo.op("arange")(0, 2**40, 1)


def test_an_edit_is_seen_by_the_next_call(repo):
    op, kernel = repo.op("blend"), repo.root / "ops/experimental/math/blend/op_kernel/blend.cpp"
    assert op([X], X, 1, out=OUT)[2].tolist() == [2, 3, 4]
    replace_once(kernel, "GetValue(i) + 1", "GetValue(i) + 5")
    try:
        assert op([X], X, 1, out=OUT)[2].tolist() == [6, 7, 8]
    finally:
        kernel.write_text(blend.KERNEL)


def test_each_call_prints_only_its_own_text(repo, capsys):
    op, kernel = repo.op("blend"), repo.root / "ops/experimental/math/blend/op_kernel/blend.cpp"
    replace_once(kernel, "GetValue(i) + 1", 'GetValue(i) + (AscendC::printf("%d\\n", int(i)), 1)')
    try:
        for _ in range(2):
            op([X], X, 1, out=OUT)
            assert capsys.readouterr().out == "0\n1\n2\n"
    finally:
        kernel.write_text(blend.KERNEL)


def test_a_new_file_is_seen_where_only_its_nearest_folder_is_watched(repo, monkeypatch):
    monkeypatch.setattr("opsrepo.api.source_tree._SETTLED_NS", -(10**10))
    tree, header = repo.op("add_custom").built.tree, repo.root / "ops/log/log.h"
    assert not tree.is_stale and not tree.is_stale
    header.parent.mkdir()
    try:
        header.touch()
        assert tree.is_stale
    finally:
        header.unlink()
        header.parent.rmdir()
