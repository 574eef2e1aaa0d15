"""What an operator can be judged by, as far as its files tell without a build."""

from opsrepo.model.soc import Soc
from opsrepo.project.examples import Mode
from opsrepo.project.operator import Operator
from opsrepo.verify.case_files.run import case_files
from opsrepo.verify.survey.verdict import Fallback


def reason_to_skip(operator: Operator, mode: Mode, soc: Soc) -> str | None:
    if mode == "graph" and not operator.examples(mode):
        return "it has no graph example"
    if operator.problem:
        # Whatever its CMake files mean, they cannot select a file that is not there.
        is_defined = any(operator.folder.rglob("*_def.cpp")) or any(operator.folder.glob("op_kernel*"))
        is_defined |= operator.folder == operator.root
    else:
        is_defined = bool(operator.definitions or (mode == "graph" and operator.aicpu_sources))
    if not is_defined:
        return "it has no AI Core definition"
    return None if operator.may_suit(soc, ai_cpu=mode == "graph") else f"not configured for {soc}"


def fallback_for(operator: Operator, soc: Soc) -> Fallback | None:
    if operator.examples_for("eager", soc):
        return None
    return next(iter(other_evidence(operator, soc)), "example for another chip" if operator.examples("eager") else None)


def other_evidence(operator: Operator, soc: Soc) -> list[Fallback]:
    """What it has besides eager examples, the best first."""
    found: dict[Fallback, object] = {
        "graph example": operator.examples_for("graph", soc),
        "case files": case_files(operator, soc),
    }
    return [kind for kind, files in found.items() if files]
