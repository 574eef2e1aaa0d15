"""A call of an operator, with the recipe for its data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from opsrepo.api.arrays import Array
from opsrepo.api.built import Arrays
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.values import Values


@dataclass(frozen=True)
class Case:
    name: str
    call: OperatorCall
    values: Sequence[Sequence[Values]]
    """One for each input tensor."""
    seed: int = 0
    outputs_known: bool = False
    """Otherwise the outputs' shapes are guesses, which shape inference or the reference replaces."""
    speculative: bool = False
    """Its values or attributes are our invention, so a reference is free to reject them."""
    may_be_illegal: bool = False
    """Nothing says that its extents are legal. If the reference rejects them, it is not run."""
    declared_outputs: tuple[int, ...] = ()
    """Those whose shapes `__shapes__` gives. Shape inference must agree."""
    summed_terms: int = 0
    """Of each element of a matrix product, where the shapes' names show one."""
    compares_flat: bool = False
    """Whether an output may have any shape of the right size, as in ttk."""

    def inputs(self) -> Arrays:
        return [self._input(index) for index in range(len(self.values))]

    def host_call(self, value_inputs: Collection[int]) -> OperatorCall:
        """With only the elements that host code reads, so the other tensors may have any size."""
        inputs = list(self.call.inputs)
        for index in value_inputs:
            pairs = zip(inputs[index], self._input(index), strict=True)
            inputs[index] = [replace(spec, value=array.tobytes()) for spec, array in pairs]
        return replace(self.call, inputs=inputs)

    def _input(self, index: int) -> list[Array]:
        pairs = zip(self.call.inputs[index], self.values[index], strict=True)
        return [
            values.make(self.call.as_seen(spec), (self.seed, index, member))
            for member, (spec, values) in enumerate(pairs)
        ]
