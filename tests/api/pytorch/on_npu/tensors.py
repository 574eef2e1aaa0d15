"""Run by test_npu.py, in a process of their own: PyTorch cannot lose a device again. The CPU gives what is expected."""

import copy
import gc
import io
import operator
import os
import threading
from pathlib import Path

import pytest
import torch
import torch_npu
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_npu.testing.testcase import TestCase

import opsrepo.api
from opsrepo.model.errors import UsageError
from tests.support.blend import KERNEL, line_of
from tests.support.cli import replace_once, repository_with


@pytest.fixture(scope="module")
def repo():
    with opsrepo.open(os.environ["REPOSITORY"]) as opened:
        yield opened


def same(on_npu, expected):
    assert on_npu.device == torch.device("npu:0")
    torch.testing.assert_close(on_npu.cpu(), expected, equal_nan=True)


def test_it_says_that_it_is_emulated():
    assert "emulated" in torch_npu.__version__ and torch.npu is torch_npu.npu
    assert torch.npu.is_available() and torch.npu.get_device_name(0) == "Ascend910B1"
    with pytest.raises(AttributeError, match=r"opsrepo does not emulate torch_npu\.npu_fusion_attention"):
        _ = torch_npu.npu_fusion_attention
    with pytest.raises(RuntimeError, match="there is no npu:1"):
        torch.ones(1, device="npu:1")


@pytest.mark.parametrize("dtype", [torch.int32, torch.float16])
@pytest.mark.parametrize("number", [3, 2.5])
def test_operators_take_plain_numbers(dtype, number):
    x = torch.arange(-4, 5).to(dtype)
    for function in (
        operator.mod,
        operator.floordiv,
        operator.sub,
        operator.lt,
        torch.fmod,
        torch.copysign,
        torch.xlogy,
    ):
        same(function(x.npu(), number), function(x, number))
    same(number % (x.npu() + 5), number % (x + 5))
    same(x.npu().remainder_(3).int() & 2, (x % 3).int() & 2)


STEPS = {
    "transpose": lambda x: x.transpose(0, -1),
    "every second": lambda x: x[::2],
    "flatten": lambda x: x.reshape(-1, 1),
    "update a part": lambda x: (x[:1].mul_(3), x)[1],
    "assign": lambda x: (x.__setitem__(x > 4, 1), x)[1],
    "join": lambda x: torch.cat([x, x + 1]),
    "sort": lambda x: x.sort(0, descending=True).values,
    "choose": lambda x: x[x > 2].reshape(-1, 1),
    "into out": lambda x: torch.cumsum(x, 0, out=x.new_empty(0)),
    "cast": lambda x: x.to(torch.bfloat16).float(),
    "grow": lambda x: x.clone(memory_format=torch.contiguous_format).resize_(x.numel() + 5)[: x.numel(), None],
    "by the CPU's indices": lambda x: x[torch.arange(len(x)).flip(0)],
}


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.integers(0, 4), min_size=2, max_size=3), st.lists(st.sampled_from(sorted(STEPS)), max_size=5))
def test_standard_operators_give_what_they_give_on_the_cpu(shape, steps):
    first = torch.arange(float(torch.Size(shape).numel())).reshape(shape)
    first_on_npu = first.npu()
    expected, x = first, first_on_npu
    for step in steps:
        expected, x = STEPS[step](expected), STEPS[step](x)
    same(x, expected)
    same(first_on_npu, first)


def test_lazy_conjugates_and_saved_tensors():
    z, file = torch.tensor([1 + 2j, 3 - 1j]), io.BytesIO()
    same(z.npu().conj().clone(), z.conj().clone())
    torch.save(z.npu()[1:], file)
    same(torch.load(io.BytesIO(file.getvalue())), z[1:])


def test_a_model_learns_as_on_the_cpu():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv1d(2, 3, 2), torch.nn.GELU(), torch.nn.Linear(4, 2), torch.nn.LayerNorm(2))
    twin, x = copy.deepcopy(model).npu(), torch.randn(3, 2, 5)
    for each, data in ((model, x), (twin, x.npu())):
        each(data)[..., 0].sum().backward()
        torch.optim.SGD(each.parameters(), lr=0.1).step()
    for ours, theirs in zip(twin.parameters(), model.parameters(), strict=True):
        same(ours.detach(), theirs.detach())


def test_devices_do_not_mix(repo):
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(2, 2).npu() @ torch.ones(2, 2)
    with pytest.raises(UsageError, match="are on cpu and npu:0"):
        repo.torch_op("add_custom")(torch.ones(2).npu(), torch.ones(2))
    same(torch.ones(2).npu() * torch.tensor(3.0), torch.full((2,), 3.0))


def test_a_custom_operator_never_falls_back():
    only_cpu = torch.library.custom_op(
        "own::only_cpu", torch.clone, mutates_args=(), device_types="cpu", schema="(Tensor x) -> Tensor"
    )
    with pytest.raises(NotImplementedError, match="own::only_cpu has no kernel for npu tensors"):
        only_cpu(torch.ones(2).npu())


def test_memory_is_counted_and_freed():
    gc.collect()
    torch.npu.empty_cache()
    torch.npu.reset_peak_memory_stats()
    before, (free, _) = torch.npu.memory_allocated(), torch.npu.mem_get_info()
    x = torch.empty(1000, device="npu")
    view = x[10:]
    del x
    assert torch.npu.memory_allocated() == before + 4000 and view.isnan().all()
    del view
    torch.npu.empty_cache()
    assert (torch.npu.memory_allocated(), torch.npu.mem_get_info()[0]) == (before, free)
    assert torch.npu.max_memory_allocated() >= before + 4000
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(2**40, device="npu")


def test_many_calls_leave_memory_flat(repo):
    add, x = repo.torch_op("add_custom"), torch.ones(64).npu()
    reserved = []
    for _ in range(3):
        for _ in range(40):
            y = add(x, x) - x
        reserved.append(torch.npu.memory_reserved())
    assert len(set(reserved)) == 1 and y.sum().item() == 64


@pytest.mark.filterwarnings("error")
def test_streams_are_ordered_by_events():
    side, done, x = torch.npu.Stream(), torch.npu.Event(), torch.zeros(8).npu()
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side != torch.npu.default_stream()
        x += 1
        done.record()
    torch.npu.current_stream().wait_event(done)
    same(x + 1, torch.full((8,), 2.0))
    with torch.npu.stream(side):
        x += 1
    with pytest.warns(opsrepo.api.FindingWarning, match="aten::sum reads an output of aten::add on another") as heard:
        x.sum()
    assert heard[0].filename == __file__
    torch.npu.synchronize()


def test_any_thread_may_use_the_device():
    results = []
    thread = threading.Thread(target=lambda: results.append(torch.ones(3, device="npu").sum().item()))
    thread.start()
    thread.join()
    assert results == [3]


def test_fractals_keep_their_values():
    x = torch.arange(18 * 20, dtype=torch.float16).reshape(18, 20)
    cast = torch_npu.npu_format_cast(x.npu(), 29)
    assert (torch_npu.get_npu_format(cast), cast.untyped_storage().nbytes()) == (29, 2 * 32 * 32)
    cast[3] = x[3] = -1
    same(cast, x)
    assert torch_npu.get_npu_format(torch_npu.npu_format_cast(cast, 2)) == 2


def test_kernels_and_fallbacks_are_told_apart(repo):
    add, x, before = repo.torch_op("add_custom"), torch.arange(12.0).reshape(3, 4).npu(), torch_npu.emulation.calls()
    y = add(add(x, x), x).neg()
    assert torch_npu.emulation.calls() - before == {("kernel", "AddCustom"): 2, ("fallback", "aten::neg"): 1}
    same(y, -3 * x.cpu())
    same(add(x.t(), x.t()), 2 * x.cpu().t())
    torch.library.opcheck(add, (x, x))


def blend(repo):
    return repo.torch_op("blend", out=blend_outputs)


def blend_outputs(parts, state, scale, bias, **attributes):
    return state.shape, (1,), state.shape


def test_an_operator_updates_a_strided_tensor_in_place(repo):
    state = torch.zeros(3, 2).npu()
    total, count = blend(repo)([torch.ones(3).npu()] * 2, state[:, 1], 10, torch.arange(3.0).npu(), gain=0.5)
    assert (total.tolist(), count.tolist(), state.tolist()) == ([20, 20.5, 21], [2], [[0, 1]] * 3)


def test_an_operators_finding_is_raised_and_the_device_goes_on(repo):
    ones = torch.ones(3).npu()
    with pytest.raises(opsrepo.FindingsError) as raised:
        blend(repo)([ones], ones.clone(), 1, mischief="null")
    assert raised.value.findings[0].line == line_of(KERNEL, "crashes")
    with pytest.raises(opsrepo.FindingsError, match="uninitialised"):
        repo.torch_op("add_custom")(ones, torch.empty(3, device="npu"))
    same(ones + 1, torch.full((3,), 2.0))


def test_an_edit_is_never_missed(tmp_path):
    root, x = repository_with(tmp_path, "add_custom"), torch.full((8,), 3.0).npu()
    with opsrepo.open(root) as edited:
        op = edited.torch_op("add_custom")
        assert op(x, x)[0] == 6
        replace_once(
            Path(root, "ops/experimental/math/add_custom/op_kernel/add_custom.h"), "AscendC::Add(", "AscendC::Mul("
        )
        same(op(x, x), torch.full((8,), 9.0))


class TestComparisons(TestCase):
    def test_a_share_of_the_elements_may_differ(self):
        x = torch.ones(20_000)
        y = x.clone()
        y[:2] = 5
        self.assertRtolEqual(x.npu(), y.numpy())
        y[2] = float("inf")
        self.assertRaisesRegex(AssertionError, "3 of 20,000", self.assertRtolEqual, x, y)
        self.assertRaises(AssertionError, self.assertRtolEqual, x, x.half())
        self.assertEqual([x.npu(), 2], [x + 1e-6, 2])
        self.assertRaises(AssertionError, self.assertEqual, x, y)
        self.assertEqual(x[:1], 1.0)
        self.assertNotEqual(x, y)
        self.assertRaises(AssertionError, self.assertNotEqual, x, x.npu())

    def test_nans_infinities_and_bfloat16_get_no_allowance(self):
        x = torch.ones(20_000)
        y = x.clone()
        y[7] = float("nan")
        self.assertRtolEqual(y, y)
        self.assertRaisesRegex(AssertionError, "NaN on one side", self.assertRtolEqual, x, y)
        self.assertRaises(AssertionError, self.assertRtolEqual, x / 0, x)
        self.assertRaises(AssertionError, self.assertRtolEqual, x.bfloat16(), y.nan_to_num(9).bfloat16())
        self.assertRtolEqual((0.1 * x).bfloat16(), (0.1005 * x).bfloat16())


def test_views_and_copies_keep_what_was_never_written(repo):
    add, x = repo.torch_op("add_custom"), torch.empty(4, 8, device="npu")
    x[:, 0], x[:, -1] = 1, 3
    for never_written in (x, x.t(), x[:, 1].half()):
        with pytest.raises(opsrepo.FindingsError, match="uninitialised"):
            add(never_written, never_written)
    same(add(x[:, ::7], x[:, ::7]), torch.tensor([[2.0, 6]] * 4))


@pytest.mark.filterwarnings("error")
def test_two_streams_may_fill_the_halves_of_each_row():
    x = torch.empty(4, 8, device="npu")
    for value, half in enumerate(x.chunk(2, 1)):
        with torch.npu.stream(torch.npu.Stream()):
            half.fill_(value)
    torch.npu.synchronize()
    assert x.sum().item() == 16


def test_autocast_narrows_products_and_widens_sums():
    x = torch.ones(2, 2, device="npu", requires_grad=True)
    with torch.autocast("npu", torch.bfloat16):
        product = x @ x
        results = x + x, product, product**2, product.sum(), torch.nn.functional.linear(x, x)
    assert [str(each.dtype)[6:] for each in results] == ["float32", "bfloat16", "float32", "float32", "bfloat16"]
    results[3].backward()
    same(x.grad, torch.full((2, 2), 4.0))


@pytest.mark.parametrize("kind", [torch.nn.LSTM, torch.nn.GRU])
def test_recurrent_layers_and_their_gradients(kind):
    torch.manual_seed(0)
    on_cpu, x = kind(3, 4), torch.randn(5, 2, 3)
    on_npu = copy.deepcopy(on_cpu).npu()
    expected, found = on_cpu(x)[0], on_npu(x.npu())[0]
    (expected.sum() + found.sum().cpu()).backward()
    same(found, expected)
    same(on_npu.weight_hh_l0.grad, on_cpu.weight_hh_l0.grad)
