"""How a command ends: an error becomes a message and an exit status."""

import codecs
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.pasted import pasted_hint, refuse_pasted_flags
from opsrepo.supported import require_supported_platform

_INTERRUPTED = 130


def guarded(run: Callable[[], int], words: list[str], name: str = "opsrepo") -> int:
    """`words` are the command's arguments."""
    codecs.register_error("opsrepo", _unprintable)
    for stream in (sys.stdout, sys.stderr):
        reconfigure: Any = getattr(stream, "reconfigure", None)
        if reconfigure:
            reconfigure(errors="opsrepo", line_buffering=True)
    try:
        require_supported_platform()
        refuse_pasted_flags(words)
        return run()
    except OpsrepoError as error:
        hint = pasted_hint(words) if isinstance(error, UsageError) else ""
        message = str(error) + ("" if "U+" in str(error) else hint)
        print(f"{name}: error: {_shortened(message) if isinstance(error, UsageError) else message}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        from opsrepo.package.locations import explained

        print(f"{name}: error: {explained(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"{name}: interrupted.", file=sys.stderr)
        return _INTERRUPTED


def _shortened(message: str) -> str:
    """A message quotes the input, and a word of a damaged file may have megabytes."""
    return re.sub(r"\S{1000,}", lambda word: f"{word[0][:200]}...{word[0][-50:]}", message)


def _unprintable(error: UnicodeError) -> tuple[str | bytes, int]:
    """A path that the locale cannot spell prints as its own bytes, so it can be pasted. The rest is escaped."""
    assert isinstance(error, UnicodeEncodeError)
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)
