"""The checkers, one to a file. A subclass of `Checker` in this package is found and run."""

import functools
import importlib
import pkgutil
from collections.abc import Hashable
from typing import ClassVar

from opsrepo.device.observer import Observer
from opsrepo.device.options import DeviceOptions
from opsrepo.device.plan import each
from opsrepo.device.values import Site
from opsrepo.model.finding import Severity

__all__ = ["Checker", "checkers", "each"]


class Checker(Observer):
    kind: ClassVar[str]

    @classmethod
    def is_wanted(cls, options: DeviceOptions) -> bool:
        return options.wants(cls.kind)

    def report(
        self, site: Site, message: str, *details: str, severity: Severity = "error", about: Hashable = None
    ) -> None:
        self.context.findings.add(self.kind, site, message, *details, severity=severity, about=about)


@functools.cache
def _all_checkers() -> list[type[Checker]]:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return sorted(Checker.__subclasses__(), key=lambda checker: checker.__module__)


def checkers(options: DeviceOptions) -> list[type[Checker]]:
    return [checker for checker in _all_checkers() if checker.is_wanted(options)]
