"""On PyTorch's npu device, an output that a kernel leaves alone is an error only once something reads it."""

import pytest

from opsrepo.device.launch import KernelArgument, Launch
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.runtime.ascendcl.service import AclService
from opsrepo.runtime.ascendcl.stream_order import StreamOrder
from opsrepo.runtime.ascendcl.streams import Streams
from opsrepo.runtime.python_api.tensor_service import TensorService
from opsrepo.runtime.registry import OperatorRegistry
from opsrepo.runtime.session import Session
from tests.support.kernels import build_kernels  # noqa: F401

FILL = """
KERNEL(nothing) {}
KERNEL(one) { Global<int32_t>(a).SetValue(0, 1); }
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):  # noqa: F811
    return build_kernels(FILL)


@pytest.fixture
def device(kernels):
    session = Session(DEFAULT_SOC, OperatorRegistry(DEFAULT_SOC, []))
    streams = Streams(StreamOrder(session))
    AclService(session, streams).set_device(0)
    tensors = TensorService(session, streams)
    y = tensors.allocate(64, [])

    def launch(name):
        arguments = [KernelArgument("y", "output", y, 64), *[KernelArgument("none", "input", 0, 0)] * 3]
        call = Launch(
            kernels.library, kernels.names.index(name), 1, arguments, untouched_outputs=session.untouched_outputs
        )
        return [each.kind for each in session.device.launch(call).findings]

    return tensors, (y, y + 64), launch


def test_it_is_reported_to_its_first_reader(device):
    tensors, span, launch = device
    assert launch("nothing") == [] and not tensors.synchronise()["findings"]
    first = span[0], span[0] + 4
    tensors.use("aten::fill_", 0, [], [first], False)
    assert not tensors.use("aten::sum", 0, [first], [], False)["findings"]
    [finding] = tensors.use("aten::sum", 0, [span], [], False)["findings"]
    assert (finding["kind"], finding["severity"]) == ("unwritten-output", "error") and "aten::sum" in str(finding)


def test_it_may_be_filled_first(device):
    tensors, span, launch = device
    launch("nothing")
    tensors.use("aten::zero_", 0, [], [span], False)
    assert not tensors.use("aten::sum", 0, [span], [], False)["findings"]


def test_an_output_that_is_partly_written_is_an_error_at_once(device):
    assert device[2]("one") == ["unwritten-output"]
