"""Arguments, terminal output and exit codes."""

import sys


def _report(kind: type[BaseException], *details: object, usual: object = sys.excepthook) -> None:
    """For Ctrl-C while a command's modules are still imported. Python then ends by that signal."""
    if issubclass(kind, KeyboardInterrupt):
        print("opsrepo: interrupted.", file=sys.stderr)
    elif callable(usual):
        usual(kind, *details)


# pytest imports this package for a plugin, and that process is the user's.
if "pytest" not in sys.modules:
    sys.excepthook = _report

    from opsrepo import startup

    startup.prepare_process()
