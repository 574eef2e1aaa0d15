"""Says what was assumed, in the form that a golden file takes."""

from opsrepo.shapes.expression import LEAD
from opsrepo.shapes.named import NamedShapes
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.shapes.writing import declaration
from opsrepo.verify.cases.golden_file import GOLDEN_FILE
from opsrepo.verify.search import roles
from opsrepo.verify.search.learning.families import Learned
from opsrepo.verify.search.maker import CaseMaker


def assumption(maker: CaseMaker, learned: Learned) -> str:
    """Empty if all was declared, or if there was nothing to assume."""
    stated = [named for each in learned.families if (named := each or _of_roles(maker, learned.columns[0]))]
    is_trivial = all(each.is_plain and len(each.patterns) == 1 and not each.attributes for each in stated)
    if not learned.source or is_trivial:
        return ""
    return f"assumed, {learned.source}. To state or correct it, put this in {GOLDEN_FILE}:\n{declaration(stated)}"


def _of_roles(maker: CaseMaker, column: int) -> NamedShapes | None:
    definition, parts = maker.operator.definition, maker.habits(column).roles
    texts = {"full": f"{LEAD},N" if "row" in parts else LEAD, "row": "N", "single": "1"}
    entries = [
        Entry("shape", each.name, "+".join([texts[role]] * (roles.LIST_LENGTH if each.presence == "dynamic" else 1)))
        for each, role in zip(definition.inputs, parts, strict=True)
        if role in texts and each.name not in maker.request.shapes
    ]
    return read_named(definition, entries) if any(LEAD in entry.value for entry in entries) else None
