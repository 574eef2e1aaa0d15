"""The order in which packages are searched for an operator. The first that has it supplies all of it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import DEFAULT_SOC, Soc, find_soc, soc_named
from opsrepo.model.version import VERSION
from opsrepo.package.installer import compatibility, trees
from opsrepo.package.installer.errors import Refusal
from opsrepo.package.installer.priority import CONFIG_NAME, read_priority
from opsrepo.package.manifest import RUNTIME_NEEDED, Manifest

_BUILT_IN_ORDER = ("ops_math", "ops_nn", "ops_cv", "ops_transformer", "ops_oam", "ops_legacy")


@dataclass(frozen=True)
class Candidate:
    folder: Path
    rule: str
    """Why it has its place in the order."""
    built_in: bool = False
    ignored: str | None = None
    """Why it is never loaded, if so."""


def device_soc(environ: Mapping[str, str]) -> Soc:
    try:
        return soc_named(environ.get(compatibility.SOC_VARIABLE) or DEFAULT_SOC.name)
    except UsageError as error:
        raise UsageError(f"{compatibility.SOC_VARIABLE}: {error}") from None


def served_soc(environ: Mapping[str, str]) -> Soc:
    """For programs that call installed operators. A tutorial names its SoC to msopgen, and never to the shell."""
    if environ.get(compatibility.SOC_VARIABLE):
        return device_soc(environ)
    installed = [trees.version_info(candidate.folder) for candidate in search_path(environ)]
    socs = {find_soc(facts.get("soc", "")) if facts.get("standalone") == "true" else None for facts in installed}
    return (len(socs) == 1 and socs.pop()) or DEFAULT_SOC


def search_path(environ: Mapping[str, str]) -> list[Candidate]:
    """The packages that may be loaded, highest priority first."""
    return [candidate for candidate in all_candidates(environ) if candidate.ignored is None]


def all_candidates(environ: Mapping[str, str]) -> list[Candidate]:
    """The search path, with the trees that a user might expect on it and the reason that each is ignored."""
    opp = trees.opp_dir(environ)
    config = opp / "vendors" / CONFIG_NAME
    with refusals_as_errors():
        listed = read_priority(config)
    candidates = [
        *(
            _candidate(entry, f"entry {place} of ASCEND_CUSTOM_OPP_PATH")
            for place, entry in enumerate(trees.custom_entries(environ), 1)
        ),
        *(
            _candidate(config.parent / name, f"place {place} of load_priority in {config}")
            for place, name in enumerate(listed, 1)
        ),
        *(
            Candidate(folder, "no rule", ignored=f"it is not listed in load_priority in {config}")
            for folder in _folders(config.parent)
        ),
        *(Candidate(folder, "the built-in layer", built_in=True) for folder in _built_in_packages(opp)),
    ]
    candidates[:0] = _split_folders(environ.get("ASCEND_CUSTOM_OPP_PATH", ""))
    first_mentions: dict[Path, Candidate] = {}
    for candidate in candidates:
        first_mentions.setdefault(candidate.folder.resolve(), candidate)
    return list(first_mentions.values())


def load(candidate: Candidate, soc: Soc | str) -> Manifest:
    """Refuses a package that this runtime, emulating `soc`, cannot run."""
    manifest = Manifest.read(candidate.folder)
    require_compatible(manifest, candidate.folder, soc)
    return manifest


def require_compatible(manifest: Manifest, where: Path | str, soc: Soc | str) -> None:
    if manifest.runtime != RUNTIME_NEEDED:
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        try:
            suits = SpecifierSet(manifest.runtime).contains(VERSION, prereleases=True)
        except InvalidSpecifier:
            suits = False
        if not suits:
            raise UsageError(compatibility.wrong_runtime(where, manifest.runtime, VERSION))
    if manifest.soc != str(soc):
        raise UsageError(compatibility.wrong_soc(where, manifest.soc, str(soc)))


@contextmanager
def refusals_as_errors() -> Iterator[None]:
    """The installer cannot import opsrepo's errors, so it has its own."""
    try:
        yield
    except Refusal as refusal:
        raise UsageError(str(refusal)) from None


def _candidate(folder: Path, rule: str) -> Candidate:
    if trees.is_our_package(folder):
        return Candidate(folder, rule)
    if not folder.is_dir():
        return Candidate(folder, rule, ignored="there is no such folder")
    if (folder / "vendors").is_dir():
        return Candidate(folder, rule, ignored="it is not a vendor's own folder; name one of those under its vendors/")
    return Candidate(folder, rule, ignored="opsrepo did not build it, and code for a real NPU cannot run here")


def _split_folders(variable: str) -> Iterator[Candidate]:
    """Packages whose own path was taken for several entries."""
    parts = variable.split(":")
    for start, first in enumerate(parts):
        joined = first
        for part in takewhile(lambda each: not each.startswith("/"), parts[start + 1 :]):
            joined += f":{part}"
            if trees.is_our_package(folder := trees.absolute(joined)):
                reason = "its path holds ':', which separates the entries of ASCEND_CUSTOM_OPP_PATH; move it"
                yield Candidate(folder, "ASCEND_CUSTOM_OPP_PATH", ignored=reason)


def _folders(parent: Path) -> list[Path]:
    return sorted(folder for folder in parent.glob("[!.]*") if folder.is_dir())


def _built_in_packages(opp: Path) -> list[Path]:
    toolkit = trees.toolkit_of(opp)
    found = filter(trees.is_our_package, _folders(toolkit / trees.BUILT_IN_STORE) if toolkit else [])
    places = {name: place for place, name in enumerate(_BUILT_IN_ORDER)}
    return sorted(found, key=lambda folder: places.get(folder.name, len(places)))
