"""The records that the Python API and the device process exchange."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.finding import Finding
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.model.tiling import Tiling
from opsrepo.runtime import fractals


@dataclass(frozen=True)
class OperatorCall:
    """One call of an operator, without the tensors' elements."""

    column: int
    inputs: Specs
    outputs: Specs
    attributes: Sequence[Any] = ()
    """In the definition's order. None takes the default."""
    tiler_variant: int | None = None
    """Which of its valid answers the matmul tiler gives. None leaves that to the environment."""
    plain_arrays: bool = False
    """Whether the caller's arrays for FRACTAL_NZ tensors are row-major. The device process is not told."""

    @property
    def nbytes(self) -> int:
        return sum(spec.nbytes for members in (*self.inputs, *self.outputs) for spec in members)

    def with_plain_arrays(self) -> "OperatorCall":
        """For a call whose shapes are those of matrices: its FRACTAL_NZ tensors get their storage."""
        inputs, outputs = (
            [[fractals.stored(spec, side is self.outputs) for spec in members] for members in side]
            for side in (self.inputs, self.outputs)
        )
        return replace(self, inputs=inputs, outputs=outputs, plain_arrays=True)

    def as_seen(self, spec: TensorSpec) -> TensorSpec:
        """One of its tensors, as the caller's array has it."""
        is_laid_out = self.plain_arrays and fractals.is_nz(spec.format)
        return replace(spec, format="ND", storage_shape=None) if is_laid_out else spec

    def with_output_shapes(self, shapes: Sequence[Sequence[Sequence[int]]]) -> "OperatorCall":
        outputs = [
            [fractals.reshaped(spec, tuple(shape)) for spec, shape in zip(members, wanted, strict=True)]
            for members, wanted in zip(self.outputs, shapes, strict=True)
        ]
        return replace(self, outputs=outputs)

    def to_json(self) -> list[Any]:
        fields = [self.column, _specs_to_json(self.inputs), _specs_to_json(self.outputs), list(self.attributes)]
        return fields if self.tiler_variant is None else [*fields, self.tiler_variant]

    @classmethod
    def from_json(cls, data: Sequence[Any]) -> "OperatorCall":
        column, inputs, outputs, attributes, *variant = data
        return cls(column, _specs_from_json(inputs), _specs_from_json(outputs), attributes, *variant)


@dataclass(frozen=True)
class Answer:
    """What the operator's host code, and then perhaps its kernel, made of a call."""

    call: OperatorCall
    """With the outputs' shapes as they turned out."""
    tiling: Tiling | None = None
    refusal: str | None = None
    findings: tuple[Finding, ...] = ()
    inferred: bool = False
    """Whether shape inference gave every extent of every output."""
    unset: tuple[int, ...] = ()
    """The outputs that shape inference left alone. If it left them all, they count as scalars."""

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    def to_json(self) -> dict[str, Any]:
        return {
            "shapes": [[spec.shape for spec in members] for members in self.call.outputs],
            "tiling": self.tiling and {**vars(self.tiling), "data": self.tiling.data.hex()},
            "refusal": self.refusal,
            "findings": [vars(finding) for finding in self.findings],
            "inferred": self.inferred,
            "unset": self.unset,
        }

    @classmethod
    def from_json(cls, call: OperatorCall, data: Mapping[str, Any]) -> "Answer":
        if tiling := data["tiling"]:
            fields = {"data": bytes.fromhex(tiling["data"]), "workspace_sizes": tuple(tiling["workspace_sizes"])}
            tiling = Tiling(**{**tiling, **fields})
        findings = tuple(map(Finding.from_json, data["findings"]))
        call = call.with_output_shapes(data["shapes"])
        return cls(call, tiling, data["refusal"], findings, data["inferred"], tuple(data["unset"]))


@dataclass
class Touch:
    """What one source line reached of one tensor, in bytes from its start."""

    file: str
    line: int
    tensor: str
    nbytes: int
    first: int
    furthest: int


@dataclass
class Reach:
    touches: dict[str, Touch] = field(default_factory=dict)
    ended: bool = False
    """Whether the core was followed to its end."""
    stray: Finding | None = None
    """An access far outside every tensor."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Reach":
        touches = {key: Touch(**fields) for key, fields in data["touches"].items()}
        return cls(touches, data["ended"], data["stray"] and Finding.from_json(data["stray"]))


def spec_to_json(spec: TensorSpec) -> list[Any]:
    value = None if spec.value is None else spec.value.hex()
    return [spec.dtype.name, spec.shape, spec.format, spec.storage_shape, value]


def spec_from_json(fields: Sequence[Any]) -> TensorSpec:
    dtype, shape, layout, storage_shape, value = fields
    elements = None if value is None else bytes.fromhex(value)
    return TensorSpec(DTYPE_BY_NAME[dtype], tuple(shape), layout, storage_shape and tuple(storage_shape), elements)


def _specs_to_json(specs: Specs) -> list[Any]:
    return [list(map(spec_to_json, members)) for members in specs]


def _specs_from_json(data: Sequence[Any]) -> Specs:
    return [list(map(spec_from_json, members)) for members in data]
