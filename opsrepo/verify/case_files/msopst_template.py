"""Writes the case file that `msopst create` offers as a start."""

import itertools
import json
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from opsrepo.api.built import BuiltOperator
from opsrepo.verify.case_files.msopst import SIDES
from opsrepo.verify.cases.reference import Reference
from opsrepo.verify.cases.result import CaseResult
from opsrepo.verify.cases.trial import Judge
from opsrepo.verify.search.learning.families import learn
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.one_call import asked_for, typical
from opsrepo.verify.search.request import read_request


def template(operator: BuiltOperator, reference: Reference | None, shapes: Sequence[str] = ()) -> str:
    """A case file that runs as it is: an entry for each dtype column, with a shape that the operator accepts."""
    definition, request = operator.definition, read_request(operator, reference, shapes)
    maker, judge = CaseMaker(operator, reference, request=request), Judge(operator, reference)
    columns = [column for column in range(definition.column_count) if not maker.unusable(column)]
    groups = learn(maker, columns, lambda each: judge.judge(maker.case(each), draw=True))
    learned = {column: group for group in groups for column in group.columns}
    choose = asked_for if request.is_one_call(definition) else typical
    entries: list[dict[str, Any]] = []
    for column in columns:
        case = maker.case(choose(maker, column, learned[column]))
        prepared = judge.prepare(case)
        call = case.call if isinstance(prepared, CaseResult) else prepared[0]
        described = [
            [
                {
                    "name": p.name + (str(i) if p.presence == "dynamic" else ""),
                    "format": [s.format],
                    "type": [s.dtype.name],
                    "shape": s.shape,
                }
                for p, members in zip(parameters, specs, strict=True)
                for i, s in enumerate(members)
            ]
            for parameters, specs in ((definition.inputs, call.inputs), (definition.outputs, call.outputs))
        ]
        for description, values in zip(described[0], itertools.chain(*case.values), strict=True):
            if values.exact is None:
                description |= {"data_distribute": ["uniform"], "value_range": [[values.low, values.high]]}
            else:
                description["value"] = np.resize(values.exact, math.prod(description["shape"])).tolist()  # type: ignore[arg-type]
        pairs = zip(definition.attributes, call.attributes, strict=True)
        entries.append(
            {
                "case_name": f"Test_{definition.type}_{len(entries) + 1:03}",
                "op": definition.type,
                **dict(zip(SIDES, described, strict=True)),
                **(
                    {"attr": [{"name": a.name, "type": a.type, "value": v} for a, v in pairs]}
                    if call.attributes
                    else {}
                ),
            }
        )
    text = json.dumps(entries, indent=4)
    # Lists of numbers and words read better on one line.
    return re.sub(r"\[[^{}:]*\]", lambda match: re.sub(r"\n *", "", match[0].replace(",\n", ", \n")), text) + "\n"
