"""The operators of a package that cannot be built, by cause."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import BuildFailed, Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.model.errors import OpsrepoError
from opsrepo.project.operator import Operator
from opsrepo.toolchain.compiler import ToolFailed
from opsrepo.toolchain.errors.missing_apis import MissingApi

_DIAGNOSTIC = re.compile(
    r"(?:fatal )?error: (?!ld returned|linker command)(.*)|((?:undefined|multiple) \w+ (?:to|of) .*)"
)
_CAUSE_LENGTH = 200
_LINES_SHOWN = 12


class Failures:
    def __init__(self, context: BuildContext) -> None:
        self._context = context
        self.errors: dict[Operator, OpsrepoError] = {}

    def run(self, steps: Mapping[Operator, Sequence[Step]], progress: Progress | None) -> None:
        """Builds all that can be built. A fault of the toolkit or of the computer is no operator's, and is raised."""
        try:
            run_steps(self._context, [step for each in steps.values() for step in each], progress, keep_going=True)
        except BuildFailed as failed:
            owned = {step.name for each in steps.values() for step in each}
            if general := {n: e for n, e in failed.failures.items() if n not in owned or isinstance(e, ToolFailed)}:
                raise BuildFailed(general) from None
            for operator, own in steps.items():
                if errors := {step.name: failed.failures[step.name] for step in own if step.name in failed.failures}:
                    self.errors[operator] = BuildFailed(errors)
                elif any(step.name in failed.blocked for step in own):
                    self.errors[operator] = OpsrepoError("it needs a part of another operator that cannot be built")

    def causes(self) -> dict[str, str]:
        """By the operator's folder. They do not name the checkout, so that a package may hold them."""
        root = self._context.root
        return dict(sorted((each.relative_folder, _cause(error, root)) for each, error in self.errors.items()))

    def error(self, total: int, advice: str) -> OpsrepoError:
        """The whole error of a lone operator; of several, the start of one error for each cause."""
        if total == 1:
            return next(iter(self.errors.values()))
        causes, by_folder = self.causes(), {each.relative_folder: error for each, error in self.errors.items()}
        samples = {cause: by_folder[folder] for folder, cause in reversed(causes.items())}
        details = map(str if len(samples) == 1 else _beginning, reversed(samples.values()))
        summary = [f"{len(causes)} of {total} operators cannot be built:", *grouped(causes), advice]
        error = OpsrepoError("\n".join(filter(None, [*details, *summary])))
        error.exit_status = min(each.exit_status for each in self.errors.values())
        return error


def grouped(causes: Mapping[str, str]) -> Iterable[str]:
    """Two lines for each cause, the commonest first."""
    folders: dict[str, list[str]] = {}
    for folder, cause in causes.items():
        folders.setdefault(cause, []).append(folder)
    for cause, each in sorted(folders.items(), key=lambda item: -len(item[1])):
        yield f"{len(each):5}  {cause}\n{'':7}{', '.join(each)}"


def _cause(error: OpsrepoError, root: Path) -> str:
    first = next(iter(error.failures.values())) if isinstance(error, BuildFailed) else error
    text = re.sub("[‘’`]", "'", str(first)).replace(f"{root}/", "").replace(str(root), ".")
    if isinstance(first, MissingApi):
        text = first.findings[0].message
    elif found := _DIAGNOSTIC.search(text):
        text = found[1] or found[2]
    text = text.partition("\n")[0].partition("; did you mean")[0]
    return text if len(text) <= _CAUSE_LENGTH else f"{text[: _CAUSE_LENGTH - 3]}..."


def _beginning(error: OpsrepoError) -> str:
    lines = str(error).splitlines()
    start = max(next((at for at, line in enumerate(lines) if _DIAGNOSTIC.search(line)), 0), 1)
    return "\n".join([*lines[:1], *lines[start : start + _LINES_SHOWN]])
