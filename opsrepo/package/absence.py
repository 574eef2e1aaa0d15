"""Why no installed package provides an operator, where more is known than that it is not there."""

import posixpath
from collections.abc import Iterable, Mapping

from opsrepo.model.errors import UsageError
from opsrepo.model.names import folded
from opsrepo.package.installer.record import usable_record
from opsrepo.package.manifest import Manifest
from opsrepo.package.vendors import Candidate


def explain_dropped(name: str, candidates: Iterable[Candidate]) -> str | None:
    """`name` is an operator's type, folder name or aclnn function."""
    wanted = folded(posixpath.basename(name.rstrip("/")))
    for candidate in candidates:
        for op_type, source in usable_record(candidate.folder).dropped.items():
            if {folded(op_type), folded(source)} & {wanted, wanted.removeprefix("aclnn")}:
                return (
                    f"{candidate.folder} had {op_type}, until an install replaced it with a package that lacks it. "
                    f"Build one package with all its operators, or give {source} another --vendor_name."
                )
        for folder, cause in _left_out(candidate).items():
            if folded(posixpath.basename(folder)) in (wanted, wanted.removeprefix("aclnn")):
                return f"`pkg --skip-unsupported` left out {folder} when it built {candidate.folder}: {cause}"
    return None


def _left_out(candidate: Candidate) -> Mapping[str, str]:
    try:
        return {} if candidate.ignored else Manifest.read(candidate.folder).left_out
    except UsageError:
        return {}


def explain_ignored(candidates: Iterable[Candidate]) -> str:
    """A line for each, which starts with its line break."""
    return "".join(f"\n    {each.folder} is ignored: {each.ignored}" for each in candidates if each.ignored)
