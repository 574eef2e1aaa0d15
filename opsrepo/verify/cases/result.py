"""What became of one case."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum

from opsrepo.api.built import Arrays
from opsrepo.model.finding import Finding
from opsrepo.model.tiling import Tiling
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.compare import Comparison
from opsrepo.verify.cases.error_map import ErrorMap


class Status(str, Enum):
    PASSED = "passed"
    NOT_COMPARED = "not compared"
    """The kernel ran with no error, but there was no reference."""
    FAILED = "failed"
    REFUSED = "refused"
    NO_KERNEL = "no kernel"
    """Nothing was wrong, but nothing was launched: it is no evidence."""
    TOO_LARGE = "too large"
    SKIPPED = "skipped"
    REFERENCE_FAULT = "reference fault"
    UNVALIDATED = "unvalidated"
    """It failed on input that was made up, and that the operator did not turn down."""


@dataclass(frozen=True)
class CaseResult:
    name: str
    status: Status
    message: str = ""
    details: tuple[str, ...] = ()
    call: OperatorCall | None = None
    tiling: Tiling | None = None
    launched: bool = False
    findings: tuple[Finding, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    error_maps: tuple[ErrorMap, ...] = ()
    printed: str = ""
    seconds: float = 0
    group: str = ""
    """The row of the summary that it counts towards."""
    reason: str = ""
    """Why the case was chosen."""
    replay: str = ""
    tiling_fields: str = ""
    arguments: tuple[str, ...] = ()
    """Lines that give every input's shape and every attribute."""
    notes: tuple[str, ...] = ()
    disputed_by: str = ""
    """What shape inference disagrees with. The fault may be either's."""
    borrowed: bool = False
    """It is another shard's, and ran here because this shard's own cases showed nothing."""
    prepare: Callable[[], "tuple[OperatorCall, Arrays] | CaseResult"] | None = field(default=None, compare=False)
    """Makes the call and the inputs again, for a debugger."""

    @property
    def is_evidence(self) -> bool:
        decided = (Status.FAILED, Status.REFERENCE_FAULT, Status.NOT_COMPARED)
        return self.status in decided or (self.status == Status.PASSED and self.launched)

    @property
    def cause(self) -> tuple[object, ...]:
        """Equal for two failures that look like one fault."""
        errors = [(each.kind, each.file, each.line) for each in self.findings if each.severity == "error"]
        return (self.status, *errors[:1])
