"""Reads a run's case files, and picks out the cases of one shard."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opsrepo.model.errors import OpsrepoError, UsageError, did_you_mean
from opsrepo.model.soc import Soc
from opsrepo.verify.case_files.listed import ListedCase
from opsrepo.verify.case_files.run import read_cases, selected
from opsrepo.verify.shard import Shard


@dataclass(frozen=True)
class Share:
    path: Path
    folder: str | None
    """The operator's, unless the cases are to name that."""
    cases: Sequence[ListedCase] = ()
    error: OpsrepoError | None = None
    """Why the file is unusable. It then counts as one case, so that one shard reports it."""
    own: range = range(0)
    """Positions in `cases`."""

    @property
    def size(self) -> int:
        return 1 if self.error else len(self.cases)


def share_out(
    files: Sequence[tuple[Path, str | None]], names: Collection[str], seed: int, soc: Soc, shard: Shard | None
) -> tuple[list[Share], Shard | None]:
    """A shard takes neighbouring cases, so that it builds few operators."""
    every = [_read(path, folder, seed) for path, folder in files]
    known = {name for share in every for case in share.cases for name in (case.name, case.family) if name}
    for name in names:
        if name not in known:
            unreadable = next((share.error for share in every if share.error), None)
            raise unreadable or UsageError(f"no case is named '{name}'.{did_you_mean(name, known)}")
    every = [replace(share, cases=selected(share.cases, names)) for share in every]
    stretch, start, shares = (shard or Shard()).stretch(sum(share.size for share in every)), 0, []
    for share in every:
        if own := range(max(stretch.start - start, 0), min(stretch.stop - start, share.size)):
            shares.append(replace(share, own=own))
        start += share.size
    work = [[share.path.name, share.folder, *(case.name for case in share.cases)] for share in every]
    return shares, shard and shard.of([soc.name, seed, *work])


def thinned(
    cases: Sequence[ListedCase], soc: Soc, most_elements: int | None, most_cases: int | None
) -> list[ListedCase]:
    """With those beyond the limits marked as skipped. The ones that stay are spread evenly over the file."""
    kept = list(cases)
    for at, case in enumerate(cases):
        shapes = (tensor.shape or () for members in (*case.inputs, *case.outputs) for tensor in members)
        if most_elements and not case.skipped and max(map(math.prod, shapes), default=0) > most_elements:
            kept[at] = replace(case, skipped="a tensor is larger than --max-elements")
    runnable = [at for at, case in enumerate(kept) if not case.skipped and soc in case.socs]
    if most_cases and len(runnable) > most_cases:
        for at in set(runnable) - {runnable[step * len(runnable) // most_cases] for step in range(most_cases)}:
            kept[at] = replace(kept[at], skipped="it is beyond --max-cases")
    return kept


def _read(path: Path, folder: str | None, seed: int) -> Share:
    try:
        return Share(path, folder, read_cases(path, seed))
    except OpsrepoError as error:
        return Share(path, folder, error=error)
