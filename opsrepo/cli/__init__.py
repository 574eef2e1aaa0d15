"""Arguments, terminal output and exit codes."""

from opsrepo import startup

startup.prepare_process()
