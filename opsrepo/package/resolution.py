"""Explains which package supplies an operator, and which others would have."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import folded, snake_case
from opsrepo.model.soc import Soc
from opsrepo.package.absence import explain_dropped
from opsrepo.package.manifest import Manifest, PackagedOperator
from opsrepo.package.provenance import changed_sources
from opsrepo.package.vendors import Candidate, all_candidates, require_compatible


@dataclass(frozen=True)
class Offer:
    candidate: Candidate
    manifest: Manifest
    operator: PackagedOperator


@dataclass(frozen=True)
class Resolution:
    op_type: str
    offers: list[Offer]
    """The winner, then those that it shadows."""
    ignored: list[Candidate]
    problems: list[str]
    """Why a call would fail."""
    changed: list[str] | None
    """The winner's sources that differ in the working tree; None if that tree lacks the operator."""

    @property
    def mixes(self) -> list[str]:
        """CANN's runtime looks each kernel and host function up by itself, so it can combine two packages."""
        if not self.offers:
            return []
        winner = self.offers[0]
        taken = _parts(winner.operator)
        found = []
        for offer in self.offers[1:]:
            missing = [part for part in _parts(offer.operator) if part not in taken]
            taken += missing
            found += [
                f"{winner.manifest.name} has no {part}. On a real NPU, that of {offer.manifest.name} could be "
                f"combined with the rest of {winner.manifest.name}; here a call that needs it fails."
                for part in missing
            ]
        return found


def resolve(name: str, environ: Mapping[str, str], soc: Soc, root: Path) -> Resolution:
    """`name` is an operator's type, folder name or aclnn function. `root` is the working tree to compare with."""
    candidates = all_candidates(environ)
    manifests: dict[Candidate, Manifest] = {}
    damaged: dict[Candidate, str] = {}
    for candidate in (each for each in candidates if not each.ignored):
        try:
            manifests[candidate] = Manifest.read(candidate.folder)
        except UsageError as error:
            damaged[candidate] = str(error)
    op_type = _operator_type(name, list(manifests.values()))
    offers = [Offer(each, m, m.operators[op_type]) for each, m in manifests.items() if op_type in m.operators]
    # The runtime stops at a package that it cannot read, since that one might have won.
    searched = candidates[: candidates.index(offers[0].candidate)] if offers else candidates
    problems = [damaged[each] for each in searched if each in damaged]
    changed = None
    if offers:
        changed = changed_sources(offers[0].candidate.folder, root, offers[0].operator.folder)
        try:
            require_compatible(offers[0].manifest, offers[0].candidate.folder, soc)
        except UsageError as error:
            problems.append(str(error))
    elif dropped := explain_dropped(name, candidates):
        problems.append(f"no installed package provides {name}. {dropped}")
    else:
        known = [snake_case(each) for manifest in manifests.values() for each in manifest.operators]
        problems.append(
            f"no installed package provides {name}.{did_you_mean(name, known)} "
            "Build one with `opsrepo pkg`, install it, and source its set_env.bash if you gave --install-path."
        )
    return Resolution(op_type, offers, [each for each in candidates if each.ignored], problems, changed)


def _operator_type(name: str, manifests: list[Manifest]) -> str:
    wanted = folded(posixpath.basename(name.rstrip("/")))
    operators = [operator for manifest in manifests for operator in manifest.operators.values()]
    by_type = [each for each in operators if folded(each.definition.type) in (wanted, wanted.removeprefix("aclnn"))]
    by_folder = [each for each in operators if folded(posixpath.basename(each.folder)) == wanted]
    types = sorted({each.definition.type for each in by_type or by_folder})
    if len(types) > 1 and name not in types:
        raise UsageError(f"'{name}' could be {' or '.join(types)}. Give one of those.")
    return types[0] if len(types) == 1 else name


def _parts(operator: PackagedOperator) -> list[str]:
    definition = operator.definition
    columns = range(definition.column_count if operator.kernels or operator.jit else 0)
    return [
        *(["tiling function"] if operator.tiling_library else []),
        *(["shape inference"] if operator.inference_library else []),
        *(f"kernel for {definition.describe_column(column)}" for column in columns),
    ]
