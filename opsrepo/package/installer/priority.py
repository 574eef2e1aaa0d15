"""The load_priority line of vendors/config.ini."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from .errors import Refusal

CONFIG_NAME = "config.ini"
MAX_CONFIG_BYTES = 1024 * 1024

_SETTING = re.compile(r"\s*load[ _-]?priority\s*[=:＝：](?P<names>[^#;]*)(?P<comment>.*)", re.IGNORECASE)


def read_priority(path: Path) -> list[str]:
    """Vendor folder names, highest priority first; none if there is no file."""
    found: list[str] | None = None
    for number, line in enumerate(_lines(path), 1):
        setting = _SETTING.match(line)
        if setting is None:
            if line.strip() and line.strip()[0] not in "#;[":
                raise Refusal(f"{path}:{number}: expected `load_priority=a,b` or a # comment, not {line[:60]!r}.")
            continue
        names = list(dict.fromkeys(filter(None, re.split(r"[\s,，、\"']+", setting["names"]))))
        for name in names:
            if "/" in name or "\0" in name or name.startswith(".") or len(name.encode("utf-8", "replace")) > 255:
                raise Refusal(f"{path}:{number}: {name[:60]!r} is not the name of a folder beside this file.")
        if found is not None and names != found:
            raise Refusal(f"{path}:{number}: load_priority is set a second time, differently. Keep one line.")
        found = names
    return found or []


def with_priority(path: Path, names: list[str]) -> bytes:
    """The file's content with this order and the user's comments; empty if nothing would be left in it."""
    lines = _lines(path)
    comments = [setting["comment"] for setting in map(_SETTING.match, lines) if setting and setting["comment"]]
    others = [line for line in lines if line.strip() and not _SETTING.match(line)]
    # One of CANN's two readers looks only at the first line.
    kept = ([f"load_priority={','.join(names)}"] if names else []) + comments + others
    return "".join(f"{line}\n" for line in kept).encode("utf-8", "replace")


def _lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Refusal(f"{path}: cannot be read: {error.strerror}.") from None
    if len(data) > MAX_CONFIG_BYTES:
        raise Refusal(f"{path}: larger than the {MAX_CONFIG_BYTES:,} bytes that opsrepo reads from such a file.")
    # As opsrepo.files.decode_text, which a .run file does not carry.
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("gb18030", "replace")
    return re.split("\r\n|\r|\n", text)
