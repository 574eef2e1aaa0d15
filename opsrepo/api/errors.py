"""What a call from Python can raise, besides `UsageError` for wrong arguments."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding


class FindingsError(OpsrepoError):
    """The device found an error in the operator."""

    def __init__(self, findings: Iterable[Finding], outputs: Any = None) -> None:
        self.findings = tuple(findings)
        self.outputs = outputs
        """What the call would have returned, if the kernel was launched."""
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class Refused(OpsrepoError):
    """The operator's own tiling or inference function turned the arguments down."""


class FindingWarning(UserWarning):
    """A finding that is no error."""


def raise_findings(findings: Sequence[Finding], outputs: Any = None, stacklevel: int = 2) -> None:
    """With no error among them, they are warnings."""
    if any(finding.severity == "error" for finding in findings):
        raise FindingsError(findings, outputs)
    for finding in findings:
        warnings.warn(str(finding), FindingWarning, stacklevel=stacklevel)
