"""Calls the older style of inference function, which takes a ge::Operator, and the verifier that may go with it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from opsrepo.model.dtype import DTYPE_BY_CODE
from opsrepo.model.formats import FORMAT_NAMES
from opsrepo.model.prototype import Port, Prototype
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.runtime.host.guarded_library import GuardedLibrary
from opsrepo.runtime.host.messages import describe_attributes, describe_tensor
from opsrepo.toolchain.host_side.faults import HostError

NodeFunction = Literal["infer", "verify"]

_ACTIVITIES: dict[NodeFunction, str] = {"infer": "inference", "verify": "verification"}


class NodeFunctions(GuardedLibrary):
    ENTRY_POINT = "opsrepo_graph_call_v1"

    def provides(self, op_type: str) -> frozenset[NodeFunction]:
        if not self.has_entry_point:
            return frozenset()
        reply = self._call({"call": "provides", "type": op_type}, f"the registration of {op_type}")
        return frozenset(function for function in _ACTIVITIES if reply[function])

    def run(
        self,
        function: NodeFunction,
        name: str,
        prototype: Prototype,
        inputs: Specs,
        outputs: Specs,
        attributes: Mapping[str, Any],
    ) -> list[list[TensorSpec]]:
        """Returns the outputs as the function leaves them."""
        request = {
            "call": function,
            "type": prototype.type,
            "name": name,
            "inputs": _ports(prototype.inputs, inputs),
            "outputs": _ports(prototype.outputs, outputs),
            "attributes": describe_attributes(prototype, attributes),
        }
        activity = f"{_ACTIVITIES[function]} of {name}"
        reply = self._call(request, activity)
        if reply["status"] != 0:
            given = ", ".join(str(spec) for members in inputs for spec in members) or "no inputs"
            raise self._refusal(reply, f"{activity} failed for {given}:", "OP_LOGE")
        results = iter(reply["outputs"])
        return [[_spec(next(results), activity) for _ in members] for members in outputs]


def _ports(ports: Sequence[Port], specs: Specs) -> list[dict[str, Any]]:
    return [
        {"name": port.name, "presence": port.presence, "tensors": [*map(describe_tensor, members)]}
        for port, members in zip(ports, specs, strict=True)
    ]


def _spec(described: Mapping[str, Any], activity: str) -> TensorSpec:
    if described["dtype"] not in DTYPE_BY_CODE:
        raise HostError(f"{activity} gave {described['dtype']}, which is no dtype.")
    format_name = FORMAT_NAMES.get(described["format"], "ND")
    return TensorSpec(DTYPE_BY_CODE[described["dtype"]], tuple(described["shape"]), format_name)
