"""Failures that users can act on. The command line prints them without a traceback."""

from collections.abc import Iterable


class OpsrepoError(Exception):
    """A build, run or check failed."""

    exit_status = 1


class UsageError(OpsrepoError):
    """Wrong usage or unusable input."""

    exit_status = 2


def first_cause(error: Exception) -> str:
    """The first line that names an error, as a compiler's does; else the whole message."""
    return next((line for line in str(error).splitlines() if "error" in line), str(error))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known word, with a leading space; empty when nothing is near."""
    import difflib

    by_lower_case = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
