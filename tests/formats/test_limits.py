"""The limits that docs/reference/formats.md states."""

import base64
import gzip
import io
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.package.embedded import unpack_embedded
from opsrepo.package.installer.archive import Package
from opsrepo.package.installer.errors import Refusal
from tests.support.formats import FORMATS, sealed


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_past_its_limit_is_refused_unread(tmp_path, name):
    form = FORMATS[name]
    form.read(tmp_path, form.content)
    os.truncate(tmp_path / form.place, form.limit + 1)
    with pytest.raises(UsageError, match=f"larger than the {form.limit:,} bytes"):
        form.reader(tmp_path, tmp_path / form.place)


def test_a_file_with_no_end_is_refused_and_not_cut_short():
    with pytest.raises(UsageError, match="larger than"):
        read_text(Path("/dev/zero"), 1000)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cmake", b"if(" + b"1 AND " * 500 + b"1)\nendif()", "more than 1,000 words"),
        ("cmake", b"foreach(i RANGE 9999999999)\nendforeach()", "more than 100,000"),
        ("cmake", b"set(a x)\n" + b"set(a ${a}${a})\n" * 64, "grows past"),
        ("msopst", b'"' + b'\\"' * 300_000, "is not JSON"),
    ],
    ids=["condition", "loop", "doubling", "open string"],
)
def test_a_small_file_cannot_take_hours(tmp_path, name, content, message):
    with pytest.raises(UsageError, match=message):
        FORMATS[name].read(tmp_path, content)


def test_a_package_with_an_unbounded_compression_is_refused(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("package.json", bytes(1000))
    (tmp_path / "p.run").write_bytes(sealed(buffer.getvalue()))
    with (tmp_path / "p.run").open("rb") as file, pytest.raises(Refusal, match="not compressed as"):
        Package(file, tmp_path / "p.run")


def test_a_static_package_is_refused_by_the_size_that_it_claims(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSREPO_CACHE", str(tmp_path))
    member = tarfile.TarInfo("large")
    member.size = 2**30 + 1
    with pytest.raises(UsageError, match="unusable member 'large'"):
        unpack_embedded(base64.b64encode(gzip.compress(member.tobuf() + bytes(1024))))
    assert os.listdir(tmp_path) == []
