"""Lists every case of one run, in the order in which to try them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opsrepo.verify.search import last_core, overflow
from opsrepo.verify.search.choice import Choice, Way
from opsrepo.verify.search.learning.families import Learned
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.one_call import asked_for
from opsrepo.verify.search.options import CheckOptions
from opsrepo.verify.search.plan import NEW_KEY, WHOLE_PRODUCT, Planner

_MOST_LAST_CORES = 3
_EARLY_SIZE = 1 << 17


def list_cases(maker: CaseMaker, groups: Sequence[Learned], options: CheckOptions) -> list[Choice]:
    if options.request.is_one_call(maker.operator.definition):
        way: Way = "last core only" if options.last_core_only else "tiling only" if options.tiling_only else "whole"
        asked = (asked_for(maker, column, group) for group in groups for column in group.columns)
        return [replace(each, data=options.data, way=way, tiler_variant=options.tiler_variant) for each in asked]
    planner, skip = Planner(maker, options.effort), options.skip
    total, planned = sum(len(group.columns) for group in groups), list[Choice]()
    for group in groups if not options.tiling_only else ():
        planned += [each for each in group.single_calls if each.column in group.columns]
        planned += planner.plan(group.columns, [*map(maker.searched, group.families)], total) if group.families else []
    kept = [each for each in planned if each.data not in skip and (0 not in each.shape or "empty" not in skip)]
    # Each key, on one core and on several, is seen before a slow or failing operator ends the search.
    kept.sort(key=lambda each: (not _is_early(each), each.size))
    return kept + ([] if "overflow" in skip else list(_too_large_to_run(planner, groups, options)))


def _is_early(choice: Choice) -> bool:
    return choice.reason == WHOLE_PRODUCT or (choice.reason == NEW_KEY and 1 < choice.size <= _EARLY_SIZE)


def _too_large_to_run(planner: Planner, groups: Sequence[Learned], options: CheckOptions) -> Iterator[Choice]:
    maker, widths = planner.maker, set[tuple[int, ...]]()
    for group, column in ((each, column) for each in groups if each.families for column in each.columns):
        usual = maker.usual(column, planner.families_of(column, [*map(maker.searched, group.families)])[0])
        yield from overflow.huge_choices(maker, usual)
        width = tuple(each.dtypes[column].bits for each in maker.operator.definition.parameters)
        if width not in widths and len(widths) < _MOST_LAST_CORES and not options.tiling_only:
            widths.add(width)
            yield from last_core.choices(maker, usual)
