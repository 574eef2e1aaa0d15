"""The chips that a case is for, as ttk's soc_series column states them."""

import re
from dataclasses import dataclass

from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.soc import SOCS, Soc, find_soc
from opsrepo.verify.literals import plain_punctuation

_ALL = "all"
_NOT_EMULATED = (
    "Ascend031", "Ascend035", "Ascend310C", "Ascend350", "Ascend610", "Ascend610Lite", "Ascend910", "Ascend910A",
    "Ascend910D", "Ascend910E", "Ascend910PremiumA", "Ascend910ProA", "Ascend910ProB", "Ascend910_55", "AS31XM1",
    "BS9SX1A", "BS9SX2A", "Hi3796CV300CS", "Hi3796CV300ES", "Kirin9030", "KirinX90", "MC32DM11A", "MC61AM21A", "MC62",
    "MC62CM12A", "SD3403",
)  # fmt: skip
"""Chips that a file may name too. Any other name is taken for a slip, which would silently skip its case."""


@dataclass(frozen=True)
class SocSeries:
    included: frozenset[str] = frozenset({_ALL})
    excluded: frozenset[str] = frozenset()

    def __contains__(self, soc: Soc) -> bool:
        names = {soc.name, _ALL}
        return bool(names & self.included) and not names & self.excluded


def read_soc_series(cell: str) -> SocSeries:
    """It is not read as a literal, since -Ascend310P without quotes is none."""
    words = [word for word in re.findall(r"[^\s,;'\"()\[\]]+", plain_punctuation(cell)) if word.lower() != "none"]
    included = frozenset(_family(word) for word in words if word[0] != "-")
    return SocSeries(included or frozenset({_ALL}), frozenset(_family(word[1:]) for word in words if word[0] == "-"))


def _family(name: str) -> str:
    if soc := find_soc(name):
        return soc.name
    if name.lower() in (_ALL, *map(str.lower, _NOT_EMULATED)):
        return name.lower()
    emulated = [soc.short_name for soc in SOCS]
    hint = did_you_mean(name[:80], [*emulated, *_NOT_EMULATED])
    raise UsageError(
        f"'{name[:80]}' is no known chip.{hint} Write all, or names such as {', '.join(emulated[:3])}; "
        "a minus before a name excludes it."
    )
