"""How the device checks and limits a launch. The environment carries these settings to the device's process."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from opsrepo.model.errors import UsageError, did_you_mean

_NOT_A_KIND = (
    "declared_ub.py",
    "thread_cache.py",
    "atomic_mode.py",
    "first_nan.py",
    "kept_broadcast.py",
    "loop_mode.py",
    "mutexes.py",
    "matmul_flags.py",
    "matmul_overlap.py",
    "scalar_cache.py",
    "unit_flags.py",
    "watched_ub.py",
)
"""first_nan has an option of its own, and the others report a kind that is not named after them."""
_WITHOUT_CHECKER = (
    "truncated-count",
    "deadlock",
    "unsupported",
    "tiling-key",
    "host-fault",
    "kernel-fault",
    "stream-order",
    "host-code",
    "matmul-tiling",
    "matmul-use",
    "register-use",
)


def _checker_kinds() -> list[str]:
    """From the files' names, since importing the checkers would make the command line wait for NumPy."""
    files = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "checks")))
    return [
        name[:-3].replace("_", "-") for name in files if re.fullmatch(r"[a-z]\w*\.py", name) and name not in _NOT_A_KIND
    ]


KINDS = (*_checker_kinds(), *_WITHOUT_CHECKER)

CHECKS_VARIABLE = "OPSREPO_CHECKS"
TRACE_NAN_VARIABLE = "OPSREPO_TRACE_NAN"
LOOP_SECONDS_VARIABLE = "OPSREPO_LOOP_SECONDS"
INSTRUCTION_BUDGET_VARIABLE = "OPSREPO_INSTRUCTION_BUDGET"


@dataclass(frozen=True)
class DeviceOptions:
    checks: frozenset[str] = frozenset(KINDS)
    """The kinds to look for. What ends a launch is reported whatever this says."""
    trace_nan: bool = False
    """Whether to report the first instruction that makes a NaN or an infinity."""
    loop_seconds: float = 10
    """Processor time that a core may spend without issuing an instruction; 0 for no limit."""
    instruction_budget: int = 10_000_000
    """Instructions that one core may issue in one launch; 0 for no limit."""

    def wants(self, kind: str) -> bool:
        return kind in self.checks or kind not in KINDS

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "DeviceOptions":
        return cls(
            parse_checks(environment.get(CHECKS_VARIABLE, ""), CHECKS_VARIABLE),
            environment.get(TRACE_NAN_VARIABLE, "").strip().lower() not in ("", "0", "off", "no", "false"),
            _limit(environment, LOOP_SECONDS_VARIABLE, cls.loop_seconds),
            int(_limit(environment, INSTRUCTION_BUDGET_VARIABLE, cls.instruction_budget)),
        )


def parse_checks(text: str, source: str = "--checks") -> frozenset[str]:
    """`off`, `all`, or kinds between commas; `no-KIND` leaves one out. Nothing at all means all."""
    words = text.lower().replace(",", " ").replace("uninitialized", "uninitialised").split()
    if words in ([], ["all"], ["on"]):
        return frozenset(KINDS)
    if words == ["off"]:
        return frozenset()
    for word in (word.removeprefix("no-") for word in words):
        if word not in KINDS:
            raise UsageError(
                f"{source}: unknown check '{word}'.{did_you_mean(word, KINDS)} "
                f"Give 'off', 'all', 'no-KIND', or a list of: {', '.join(KINDS)}."
            )
    left_out = {word.removeprefix("no-") for word in words if word.startswith("no-")}
    return frozenset([word for word in words if word in KINDS] or KINDS) - left_out


def _limit(environment: Mapping[str, str], name: str, default: float) -> float:
    text = environment.get(name, "").strip()
    try:
        value = float(text or default)
    except ValueError:
        value = -1
    if not 0 <= value < 1e18:
        raise UsageError(f"{name} is '{text}'. Give a positive number, or 0 for no limit.")
    return value
