"""Where the device looks for installed packages, and whether its program has since asked for other places."""

import os
from collections.abc import Mapping

from opsrepo.package import vendors
from opsrepo.package.absence import explain_dropped, explain_ignored

VARIABLES = ("ASCEND_CUSTOM_OPP_PATH", "ASCEND_OPP_PATH", "ASCEND_HOME_PATH")
"""libascendcl sends their present values, in this order, with each call."""


class SearchPath:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = dict(environ)
        self._candidates = vendors.all_candidates(environ)
        self.folders = [each.folder for each in self._candidates if not each.ignored]
        self._changed: dict[str, str] = {}
        self._considered: set[tuple[str, ...]] = set()

    def hear(self, values: list[str | None]) -> None:
        # They are paths, so the locale says what their bytes mean, whereas messages are read as UTF-8.
        paths = (os.fsdecode((value or "").encode("utf-8", "surrogateescape")) for value in values)
        pairs = zip(VARIABLES, paths, strict=False)
        self._changed = {name: now for name, now in pairs if now != self._environ.get(name, "")}

    def is_news_for(self, op_type: str) -> bool:
        """True once for each change and operator, so that later calls stay fast."""
        key = op_type, *self._changed, *self._changed.values()
        is_new = bool(self._changed) and key not in self._considered
        self._considered.add(key)
        return is_new

    def meant(self) -> list[vendors.Candidate] | None:
        """What would be searched if the device started now. None if the program has changed nothing."""
        return vendors.search_path({**self._environ, **self._changed}) if self._changed else None

    def explain_change(self) -> str:
        return (
            f"the program changed {' and '.join(self._changed)} after the search path was read. "
            "Set it before the program starts, or before its first ACL call."
        )

    def explain_missing(self, op_type: str, advice: str) -> str:
        return (explain_dropped(op_type, self._candidates) or advice) + explain_ignored(self._candidates)
