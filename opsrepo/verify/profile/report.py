"""Collects the profiles of another process's launches."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opsrepo.model.profile import Profile
from opsrepo.profiles.folder import require_replaceable, write_profile
from opsrepo.profiles.text import summary
from opsrepo.runtime.environment import PROFILE_VARIABLE

__all__ = ["Recording", "recording", "require_replaceable", "summary", "write_profile"]


@dataclass
class Recording:
    variables: dict[str, str]
    """For the device process."""
    longest: Profile | None = None
    """Of its completed launches, once the recording has ended."""


@contextmanager
def recording() -> Iterator[Recording]:
    with tempfile.TemporaryDirectory(prefix="opsrepo-profile-") as folder:
        made = Recording({PROFILE_VARIABLE: folder})
        yield made
        profiles = (Profile.from_json(json.loads(path.read_bytes())) for path in sorted(Path(folder).glob("[0-9]*")))
        made.longest = max(profiles, key=lambda profile: profile.cycles, default=None)
