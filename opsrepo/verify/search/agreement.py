"""Runs a case both as a call and as a graph of one node, which must give the same bytes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from opsrepo.api.arrays import Spec
from opsrepo.api.built import Arrays, BuiltOperator
from opsrepo.api.errors import FindingsError
from opsrepo.api.graph import Graph, GraphRun
from opsrepo.api.process import DeviceDied
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding
from opsrepo.model.prototype import Prototype
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.compare import Tolerance, compare
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import Judge


def judge_in_graph(judge: Judge, case: Case) -> CaseResult:
    """For a case that has passed. It is skipped if the operator cannot be put in a graph at all."""
    operator, name = judge.operator, f"{case.name} in a graph"
    prepared = judge.prepare(case)
    if isinstance(prepared, CaseResult):
        return CaseResult(name, Status.SKIPPED, prepared.message)
    call, inputs = prepared
    if any(call.as_seen(spec) != spec for members in (*call.inputs, *call.outputs) for spec in members):
        return CaseResult(name, Status.SKIPPED, "a graph does not lay tensors out in fractals")
    call = replace(call, tiler_variant=None)  # as in a graph

    def failed(message: str, findings: Sequence[Finding] = ()) -> CaseResult:
        message = f"eager and graph mode disagree: {message}"
        return CaseResult(name, Status.FAILED, message, call=call, findings=tuple(findings))

    try:
        if wrong_dtypes := _dtype_problem(operator, call):
            return failed(wrong_dtypes)
        run = _in_graph(operator, call, inputs)
    except FindingsError as crash:
        return failed("dtype inference crashes", crash.findings)
    except DeviceDied as death:
        return failed(f"in a graph, {death}")
    except OpsrepoError as error:
        return CaseResult(name, Status.SKIPPED, " ".join(map(str.strip, str(error).splitlines()[:2])))
    finally:
        operator.device.take_printed()
    if errors := [finding for finding in run.findings if finding.severity == "error"]:
        return failed(run.error or errors[0].message, run.findings)
    if run.error:
        return CaseResult(name, Status.SKIPPED, run.error.splitlines()[0])
    eager = zip(operator.definition.outputs, operator.run(call, inputs).outputs, strict=False)
    for (output, ours), theirs in zip(((p.name, a) for p, each in eager for a in each), run.outputs, strict=False):
        if ours.dtype != theirs.dtype:
            return CaseResult(name, Status.SKIPPED, f"with these attributes, a graph makes {output} {theirs.dtype}")
        if ours.shape != theirs.shape and not ours.size == theirs.size <= 1:
            return failed(f"{output} has shape {list(ours.shape)} in a call, and {list(theirs.shape)} in a graph")
        if not (comparison := compare(output, theirs, ours, Tolerance())).agrees:
            return failed(f"{comparison.wrong:,} of {comparison.total:,} elements of {output} differ")
    return CaseResult(name, Status.PASSED)


def _dtype_problem(operator: BuiltOperator, call: OperatorCall) -> str | None:
    """Only where the inputs' dtypes leave no choice. Otherwise an attribute that we guessed may decide."""
    definition = operator.definition
    alike = [
        column
        for column in range(definition.column_count)
        if all(
            p.dtypes[column] == p.dtypes[call.column] for p, s in zip(definition.inputs, call.inputs, strict=True) if s
        )
    ]
    for parameter, dtypes in zip(definition.outputs, operator.infer_dtypes(call) or (), strict=False):
        offered = {parameter.dtypes[column] for column in alike}
        if len(offered) == 1 and (wrong := set(dtypes) - offered):
            return f"dtype inference makes {parameter.name} {wrong.pop()}, but the definition says {offered.pop()}"
    return None


def _in_graph(operator: BuiltOperator, call: OperatorCall, inputs: Arrays) -> GraphRun:
    definition = operator.definition
    prototype = operator.tree.graph_entries[definition.type].prototype or Prototype.of(definition)
    graph = Graph(lambda _: (operator.tree, prototype), operator.device)
    feeds = {}

    def fed(name: str, array: Any) -> Any:
        feeds[name] = array
        return graph.input(name, array.shape, array.dtype)

    arguments = []
    for index, (parameter, arrays) in enumerate(zip(definition.inputs, inputs, strict=True)):
        make: Callable[[str, Any], Any] = (lambda _, a: graph.constant(a)) if index in operator.value_inputs else fed
        members = [make(f"{parameter.name}_{member}", array) for member, array in enumerate(arrays)]
        arguments.append(members if parameter.presence == "dynamic" else members[0] if members else None)
    known = {attribute.name for attribute in prototype.attributes}
    attributes = {a.name: v for a, v in zip(definition.attributes, call.attributes, strict=False) if a.name in known}
    stated = [[Spec(spec.shape, spec.dtype) for spec in members] for members in call.outputs]
    made = graph.add(operator.source.name, *arguments, out=stated[0] if len(stated) == 1 else stated, **attributes)
    by_port = made if isinstance(made, tuple) else [made]
    return graph.attempt([each for port in by_port for each in (port if isinstance(port, list) else [port])], feeds)
