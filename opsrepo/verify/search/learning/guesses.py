"""The plausible relations between the shapes of an operator's inputs."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.shapes.expression import LEAD
from opsrepo.shapes.named import NamedShapes
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.shapes.writing import entries_of
from opsrepo.verify.search import roles
from opsrepo.verify.search.learning.from_calls import is_whole_in_every_column

_MAINS = ([LEAD, "N"], ["M", "N"], ["B", "M", "N"], ["B", "C", "H", "W"])
_PER_MAIN = 24


def guesses(
    definition: OperatorDefinition, open_inputs: Sequence[Parameter], given: NamedShapes | None
) -> list[NamedShapes]:
    """Shapes for `open_inputs`, added to what is given. The likeliest come first."""
    known = list(entries_of(given)) if given else []
    leads = given is None or given.main.is_constant or open_inputs[0] is definition.inputs[0]
    first, others = (open_inputs[:1], open_inputs[1:]) if leads else ([], open_inputs)
    mains: Sequence[list[str]] = _MAINS
    if given and not given.main.is_constant:
        words = given.main.words
        wider = [[LEAD, *words], words, [*words, "Z"]] if words[0] != LEAD else [words, [*words, "Z"]]
        mains = wider if leads else [words]
    found: dict[NamedShapes, None] = {}
    for main in mains:
        options = [list(dict.fromkeys(map(tuple, _relations(main)))) for _ in others]
        alike = ((each,) * len(others) for each in (options[0] if options else ()))
        for relations in itertools.islice(itertools.chain(alike, roles.simplest_first(options)), _PER_MAIN):
            stated = [*((each, tuple(main)) for each in first), *zip(others, relations, strict=True)]
            entries = [entry for each, words in stated for entry in _entries(definition, each, words, main)]
            named = read_named(definition, [*entries, *known], "guess")
            found[replace(named, hint=given.hint) if given and given.names == named.names else named] = None
    return list(found)


def _relations(main: list[str]) -> Iterator[list[str]]:
    """The same, trailing, scalar, leading, one axis, and contraction."""
    yield main
    if main[-1] != LEAD:
        yield main[-1:]
    yield ["1"]
    if main[-1] != LEAD and len(main) > 1:
        yield from (main[:-1], [*main[:-1], "1"], main[-2:])
        yield from ([axis] for axis in main if axis != LEAD)
        if LEAD not in main:
            yield from ([main[-1], "K"], ["K", main[-1]], [*main[:-2], main[-1], "K"], ["K"])


def _entries(
    definition: OperatorDefinition, parameter: Parameter, words: Sequence[str], main: list[str]
) -> Iterator[Entry]:
    count = roles.LIST_LENGTH if parameter.presence == "dynamic" else 1
    yield Entry("shape", parameter.name, "+".join([",".join(f"({w})" if "+" in w else w for w in words)] * count))
    is_index = is_whole_in_every_column(parameter) and parameter.dtypes != definition.inputs[0].dtypes
    if is_index and parameter.dtypes[0].bits >= 32 and LEAD not in main:
        yield Entry("range", parameter.name, f"0,min({','.join(main)})-1")
