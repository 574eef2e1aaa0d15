"""Never-written data that scalar code was given, where it cannot be followed. engine/reruns.py finds if it matters."""

from dataclasses import dataclass

from opsrepo.device.context import LaunchContext
from opsrepo.device.values import Site


@dataclass(frozen=True)
class UndefinedUse:
    """The finding's kind, line and words, and the call that gave the data to scalar code."""

    kind: str
    site: Site
    what: str
    reader: str
    read_at: Site


class UndefinedUses(dict[tuple[str, Site], tuple[UndefinedUse, bool]]):
    """By kind and line, with whether there is a warning about it."""


def note_undefined_use(context: LaunchContext, new: UndefinedUse, warns: bool = True) -> None:
    findings, uses, key = context.findings, context.shared(UndefinedUses), (new.kind, new.site)
    if not context.options.wants(new.kind):
        return
    if not warns:
        uses.setdefault(key, (new, False))
    elif not findings.repeats(new.kind, new.site, "warning"):
        detail = f"{new.reader} hands it to scalar code at {findings.where(new.read_at)}, where it cannot be followed"
        findings.add(new.kind, new.site, new.what, detail, severity="warning")
        uses[key] = new, True
