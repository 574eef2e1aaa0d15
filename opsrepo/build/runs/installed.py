"""Builds an operator's examples against an installed package, and not the working tree."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress, run_steps
from opsrepo.build.operators.dsl import operator_build
from opsrepo.build.runs.examples import Linkage, example_step, executable_of
from opsrepo.build.runs.graph_examples import graph_linkage
from opsrepo.build.runs.working_tree import BuiltExamples
from opsrepo.model.errors import UsageError
from opsrepo.package import vendors
from opsrepo.package.absence import explain_dropped
from opsrepo.package.installer.trees import version_info
from opsrepo.package.integrity import InstalledFiles
from opsrepo.package.layout import installed_api, installed_prototypes
from opsrepo.package.manifest import Manifest
from opsrepo.package.provenance import changed_sources
from opsrepo.project.operator import Operator
from opsrepo.project.repository import Repository


@dataclass(frozen=True)
class InstalledOperator:
    package: vendors.Candidate
    op_types: list[str]
    below: list[vendors.Candidate]
    """The built-in packages, which supply whatever else an example calls."""
    warnings: list[str]

    def environment(self, environ: Mapping[str, str]) -> dict[str, str]:
        """Puts the package first, whatever the usual order is."""
        entries = [str(self.package.folder), environ.get("ASCEND_CUSTOM_OPP_PATH", "")]
        return {**environ, "ASCEND_CUSTOM_OPP_PATH": ":".join(filter(None, entries))}


def namesake(repository: Repository, name: str, experimental: bool) -> Operator:
    """The repository's operator of this name; or if it has none, one whose folder does not exist."""
    if any(each.name == Path(name).name for each in repository.operators()):
        return repository.find(name, experimental)
    folder = repository.root / "build" / "no-sources" / Path(name).name
    return Operator(folder.name, folder, "main", "", repository.root, repository.system)


def find_installed(
    context: BuildContext, operator: Operator, built_in: bool, vendor: str | None = None
) -> InstalledOperator:
    """The first full package, or the first vendor (of that name, if one is given), that has the operator."""
    path = vendors.search_path(os.environ)
    providers = {each: types for each in path if (types := _types_of(operator, Manifest.read(each.folder)))}
    fitting = [
        each
        for each in providers
        if each.built_in == built_in and vendor in (None, each.folder.name, version_info(each.folder).get("vendor"))
    ]
    if not fitting and (
        dropped := explain_dropped(operator.name, (each for each in path if each.built_in == built_in))
    ):
        raise UsageError(dropped)
    if not fitting:
        raise UsageError(_explain_missing(operator, built_in, vendor, list(providers)))
    package, winner = fitting[0], next(iter(providers))
    vendors.load(package, context.soc)
    warnings = []
    if package != winner:
        warnings.append(f"other programs get {operator.name} from {winner.folder}, by {winner.rule}.")
    changed = changed_sources(package.folder, context.root, operator.relative_folder)
    if changed:
        warnings.append(f"{package.folder} is older than the working tree: {', '.join(changed)} changed.")
    folders = {each.folder for each in Manifest.read(package.folder).operators.values()}
    if operator.folder.is_dir() and operator.relative_folder not in folders:
        warnings.append(f"{package.folder} was built from another {operator.name} than {operator.relative_folder}.")
    below = [each for each in path if each.built_in and each != package]
    return InstalledOperator(package, providers[package], below, warnings)


def build_installed_examples(
    context: BuildContext,
    operator: Operator,
    installed: InstalledOperator,
    sources: Sequence[Path],
    progress: Progress | None = None,
    graph: bool = False,
) -> BuiltExamples:
    # The chosen package comes first, so a vendor's header beats the built-in one of the same name.
    folders = [each.folder for each in (installed.package, *installed.below)]
    name = "builtin" if installed.package.built_in else "cust"
    if graph:
        # A graph may hold the operators of any installed package.
        folders += [each.folder for each in vendors.search_path(os.environ) if each.folder not in folders]
        # Examples in an architecture's folder reach "../op_graph/" from there.
        beside = [operator.folder / "examples"]
        linkage = graph_linkage(context, f"graph-{name}", [*map(installed_prototypes, folders), *beside])
    else:
        apis = [*map(installed_api, folders)]
        for folder, api in zip(folders, apis, strict=True):
            if api.library.exists():
                InstalledFiles(folder).require_sound(api.library)
        linkage = Linkage(name, [folder for api in apis for folder in api.include_dirs], [api.library for api in apis])
    build = operator_build(context, operator)
    run_steps(context, [example_step(build, source, linkage) for source in sources], progress)
    return BuiltExamples({source: executable_of(build, source, linkage) for source in sources}, [], installed.op_types)


def _types_of(operator: Operator, manifest: Manifest) -> list[str]:
    return [name for name, each in manifest.operators.items() if os.path.basename(each.folder) == operator.name]


def _explain_missing(operator: Operator, built_in: bool, vendor: str | None, providers: list[vendors.Candidate]) -> str:
    if built_in:
        what, how = "full package", "`opsrepo pkg --kind full`"
    else:
        what = f"vendor named {vendor}" if vendor else "vendor"
        how = f"`opsrepo pkg --ops {operator.name}{f' --vendor_name {vendor}' if vendor else ''}`"
    others = f" It is in {', '.join(str(each.folder) for each in providers)}." if providers else ""
    return (
        f"no installed {what} provides {operator.name}.{others} Build one with {how}, install it, and source its "
        f"set_env.bash if you gave --install-path. `opsrepo which {operator.name}` shows what is found."
    )
