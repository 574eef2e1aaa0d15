"""After any sequence of edits, an incremental build gives what a clean one gives.

EDIT_SEEDS=20 in the environment makes it a longer search.
"""

import os
import random
import re

import pytest

from tests.support import tiny

SHADOW = f"{tiny.OPERATOR}/op_kernel/factor.h"
"""Found before the one in common/inc."""


class Session:
    def __init__(self, root, seed):
        self.root, self.random = root, random.Random(seed)
        self.level, self.soc = [], "ascend910b"
        self.offset = root / tiny.OFFSET

    @property
    def flags(self):
        return [*self.level, "--soc", self.soc]

    def _renumber(self, path):
        text = path.read_text()
        old = re.search(r"(?<=[A-Z] )\d", text)
        new = self.random.choice([digit for digit in "234" if digit != old[0]])
        path.write_text(text[: old.start()] + new + text[old.end() :])

    def header(self):
        self._renumber(self.offset)

    def same_size_and_time(self):
        path = self.root / (SHADOW if (self.root / SHADOW).exists() else tiny.FACTOR)
        before = path.stat()
        self._renumber(path)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def flag(self):
        self.level = [] if self.level else ["-O2"]

    def other_soc(self):
        self.soc = "ascend310p" if self.soc == "ascend910b" else "ascend910b"

    def rename(self):
        (source,) = self.offset.parent.glob("*_tiling*.cpp")
        number = self.random.randrange(1000)
        old, self.offset = self.offset, self.offset.rename(self.offset.with_name(f"offset{number}.h"))
        source.write_text(source.read_text().replace(old.name, self.offset.name))
        source.rename(source.with_name(f"tiny_tiling_{number}.cpp"))

    def add_or_delete_a_header(self):
        if (self.root / SHADOW).exists():
            (self.root / SHADOW).unlink()
        else:
            (self.root / SHADOW).write_text("#define FACTOR 7\n")

    def delete_a_needed_header(self):
        text = self.offset.read_text()
        self.offset.unlink()
        assert tiny.package(self.root, *self.flags) is None
        self.offset.write_text(text)
        self._renumber(self.offset)


EDITS = [
    Session.header,
    Session.same_size_and_time,
    Session.other_soc,
    Session.rename,
    Session.add_or_delete_a_header,
    Session.add_or_delete_a_header,
    Session.delete_a_needed_header,
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDIT_SEEDS", 1))))
def test_incremental_equals_clean(clean, checkout, tmp_path, seed):
    session, history, last = Session(checkout, seed), [], clean.package
    assert tiny.package(checkout, *session.flags) == last
    edits = session.random.sample(EDITS, len(EDITS))
    # No header is precompiled for -O2, so builds are slow after this edit. The first seed makes it late.
    edits.insert(session.random.randrange(len(edits)) if seed else -1, Session.flag)
    for edit in edits:
        edit(session)
        history.append(edit.__name__)
        expected = tiny.clean_package(checkout, tmp_path / str(len(history)), *session.flags)
        assert expected not in (None, last), history
        is_same = tiny.package(checkout, *session.flags) == expected
        assert is_same, history
        last = expected
