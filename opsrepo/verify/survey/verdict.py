"""How far one operator got, and what stopped it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from opsrepo.model.finding import Finding

Stage = Literal["found", "configured", "compiled", "ran", "clean", "compared"]
STAGES: tuple[Stage, ...] = get_args(Stage)

Outcome = Literal["passed", "not compared", "operator's fault", "our gap", "undecided", "skipped"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

Fallback = Literal["graph example", "case files", "example for another chip"]


@dataclass(frozen=True)
class Cause:
    outcome: Outcome
    summary: str
    """The same words for all operators that one thing blocks."""
    message: str = ""
    file: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


BROKEN_REFERENCE = "the reference's fault"


@dataclass
class Values:
    """What the launches of the operator's own kernels were compared with, and how that went."""

    references: list[str] = field(default_factory=list)
    launches: int = 0
    elements: int = 0
    wrong: int = 0
    uniform_inputs: bool = True
    """Whether no input held two different values. Such a launch shows little about indexing."""

    def __str__(self) -> str:
        result = (
            f"{self.wrong:,} of {self.elements:,} values differ from"
            if self.wrong
            else f"{self.elements:,} values agree with"
        )
        return f"{result} {', '.join(self.references)}" + (" (uniform inputs)" if self.uniform_inputs else "")


@dataclass
class Verdict:
    name: str
    folder: str
    stage: Stage = "found"
    """The last that it reached."""
    cause: Cause | None = None
    """None only for a pass."""
    values: Values | None = None
    mismatch: str | None = None
    """The first wrong values, even if something else is the first cause."""
    not_compared: str | None = None
    """Why a launch that ran to its end was not compared, even if something else is the first cause."""
    findings: list[Finding] = field(default_factory=list)
    launches: int = 0
    seconds: float = 0
    reused: bool = False
    fallback: Fallback | None = None
    """What was run in place of eager examples, which it lacks, or which do not launch its kernel."""

    @property
    def outcome(self) -> Outcome:
        return self.cause.outcome if self.cause else "passed"

    @property
    def failed(self) -> bool:
        blocked = self.outcome in ("operator's fault", "our gap", "undecided")
        return blocked or (self.cause is not None and self.cause.summary == BROKEN_REFERENCE)

    def reached(self, stage: Stage) -> bool:
        return STAGES.index(self.stage) >= STAGES.index(stage)

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "outcome": self.outcome, **asdict(self)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Verdict":
        fields = {name: value for name, value in data.items() if name != "outcome"}
        fields["cause"] = data["cause"] and Cause(**data["cause"])
        fields["values"] = data["values"] and Values(**data["values"])
        fields["findings"] = list(map(Finding.from_json, data["findings"]))
        return cls(**fields)
