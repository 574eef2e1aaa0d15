"""What is installed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opsrepo.model.errors import UsageError
from opsrepo.package.installer.trees import version_info
from opsrepo.package.manifest import Manifest
from opsrepo.package.vendors import Candidate, all_candidates


@dataclass(frozen=True)
class Installed:
    name: str
    path: str
    ignored: str | None = None
    """Why it is never loaded, if so. The fields below are then unknown."""
    version: str | None = None
    kind: str | None = None
    soc: str | None = None
    operators: Sequence[str] = ()


def installed_packages(environ: Mapping[str, str]) -> list[Installed]:
    """In the order in which they are searched."""
    return [_described(candidate) for candidate in all_candidates(environ)]


def _described(candidate: Candidate) -> Installed:
    folder = candidate.folder
    if candidate.ignored:
        return Installed(folder.name, str(folder), candidate.ignored)
    try:
        manifest = Manifest.read(folder)
    except UsageError as error:
        return Installed(folder.name, str(folder), str(error))
    version = version_info(folder).get("Version")
    return Installed(manifest.name, str(folder), None, version, manifest.kind, manifest.soc, sorted(manifest.operators))
