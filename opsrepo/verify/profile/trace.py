"""The first release's home of these names."""

from opsrepo.profiles.trace import PIPE_LABELS, trace_events

__all__ = ["PIPE_LABELS", "trace_events"]
