"""Keeps an operator out of a package when no call could find its tiling function."""

from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.graph_checks import registrations
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import line_matching
from opsrepo.model.errors import OpsrepoError, did_you_mean
from opsrepo.model.finding import Finding


def registration_step(build: OperatorBuild) -> Step:
    return Step(
        "tiling",
        f"{build.subject}/registration",
        lambda: _examine(build),
        inputs=[build.definitions_file, build.tiling_library, *build.tiling_sources],
        settings=build.context.settings(),
    )


def _examine(build: OperatorBuild) -> StepResult:
    """A wrong name is an error. No tiling at all is a warning, since a repository may have none yet for some SoC."""
    places = {
        op_type: (str(source), line)
        for source in build.tiling_sources
        for macro, op_type, line in registrations(source)
        if macro == "IMPL_OP_OPTILING"
    }
    lacking = _without_tiling(
        build, [e.definition.type for e in build.definitions() if e.definition.type not in places]
    )
    defined = {each.definition.type for each in build.all_definitions()}
    for op_type, place in places.items():
        if lacking and op_type not in defined:
            message = f"IMPL_OP_OPTILING names {op_type}, so {lacking[0]} has no tiling function, and cannot run."
            advice = did_you_mean(op_type, lacking) or f" Write IMPL_OP_OPTILING({lacking[0]})."
            raise OpsrepoError(str(Finding(*place, "error", "no-tiling", message + advice)))
    source, soc = build.operator.definitions[0].source, build.context.soc
    place = str(source), line_matching(source, r"\bOP_ADD\s*\(")
    messages = (f"{op_type} has no tiling function for {soc}, so its AI Core kernel cannot run" for op_type in lacking)
    return StepResult(warnings="\n".join(str(Finding(*place, "warning", "no-tiling", each)) for each in messages))


def _without_tiling(build: OperatorBuild, suspects: list[str]) -> list[str]:
    """A macro or the definition may register it, so the built code has the last word."""
    if not suspects:
        return []
    from opsrepo.runtime.host.library import HostLibrary

    library = HostLibrary(build.tiling_library, build.context.soc)
    return [op_type for op_type in suspects if "tiling" not in library.provides(op_type)]
