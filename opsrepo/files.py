"""Reading text as users save it, and writing files so that nobody sees half of one."""

import codecs
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opsrepo.fingerprints import stamp as stamp
from opsrepo.fingerprints import stamp_of as stamp_of
from opsrepo.model.errors import UsageError

MAX_TEXT_BYTES = 16 * 1024 * 1024


def decode_text(data: bytes) -> str:
    """UTF-8 with or without a BOM, UTF-16 with one, or GBK; any line ending becomes a line feed.

    Every reader calls this. A library that guesses the encoding would misread some short texts.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.decode("gb18030", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file that a user wrote."""
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for.
            if os.fstat(file.fileno()).st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise UsageError(f"{path}: larger than the {limit:,} bytes that opsrepo reads from such a file.")
            return decode_text(data)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}.") from None


def line_matching(path: Path, pattern: str) -> int:
    """The first line on which a regular expression matches. 1 if there is none, or the file is not here."""
    text = read_text(path) if path.is_file() else ""
    found = re.search(pattern, text)
    return text.count("\n", 0, found.start() if found else 0) + 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}-{threading.get_native_id()}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def copy_tree(source: Path, target: Path) -> None:
    """Copies content alone. shutil would also copy the modes, which in an installation may be read-only."""
    for folder, _, names in os.walk(source):
        for path in (Path(folder, name) for name in names):
            write_file(target / path.relative_to(source), path.read_bytes())


def write_file(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    """Writes atomically. A file that already holds `content` is left alone, so its dependents stay fresh."""
    # A script names files, so it must spell them as the locale does.
    encoding = sys.getfilesystemencoding() if executable else "utf-8"
    data = content.encode(encoding, "surrogateescape") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data and (not executable or os.access(path, os.X_OK)):
        return
    with replacing(path) as temporary:
        temporary.write_bytes(data)
        if executable:
            temporary.chmod(temporary.stat().st_mode | 0o111)
