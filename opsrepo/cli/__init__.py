"""Arguments, terminal output and exit codes."""

import sys


def _report(kind: type[BaseException], *details: object, usual: object = sys.excepthook) -> None:
    """For Ctrl-C while a command's modules are still imported. Python then ends by that signal."""
    if issubclass(kind, KeyboardInterrupt):
        print("opsrepo: interrupted.", file=sys.stderr)
    elif callable(usual):
        usual(kind, *details)


sys.excepthook = _report

from opsrepo import startup  # noqa: E402

startup.prepare_process()
