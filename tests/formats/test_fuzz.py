"""Any bytes give a result, or an error that names the file."""

import base64
import contextlib
import gzip
import io
import json
import os
import zipfile

import pytest

from opsrepo.cli.main import main
from opsrepo.model.errors import UsageError
from opsrepo.package.embedded import unpack_embedded
from opsrepo.package.installer import compatibility, trees
from opsrepo.package.installer.archive import DESCRIPTION, Package
from opsrepo.package.installer.errors import Refusal
from opsrepo.package.locations import toolkit_dir
from opsrepo.package.manifest import MANIFEST_NAME
from opsrepo.package.writer import tar_bytes
from opsrepo.toolchain.toolkits.assembly import register_runtime
from tests.support.formats import FOLDER, FORMATS, sealed
from tests.support.fuzzing import ROUNDS, damaged
from tests.support.packages import fake_package, write_tree


@pytest.mark.parametrize("name", FORMATS)
def test_a_text_format(tmp_path, name):
    form, outcomes = FORMATS[name], set()
    for content in damaged(form.content):
        try:
            form.read(tmp_path, content)
            outcomes.add("read")
        except UsageError as error:
            assert str(tmp_path) in str(error), content
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def zipped(description):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {DESCRIPTION: description, "payload/lib/a.so": "x" * 99, "payload/b": ""}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def test_a_package_whose_checksum_is_right(tmp_path):
    """Damage that the checksum catches never reaches the archive's reader."""
    with zipfile.ZipFile(FOLDER / "stored/package_1.run") as stored:
        description = json.dumps({**json.loads(stored.read(DESCRIPTION)), "links": {"c": "b"}}).encode()
    archives, path, unpacked = [*map(zipped, damaged(description)), *damaged(zipped(description))], tmp_path / "p", 0
    for number, archive in enumerate(archives):
        path.write_bytes(sealed(archive))
        try:
            with path.open("rb") as file:
                Package(file, path).unpack(tmp_path / "out" / str(number) / "inside")
            unpacked += 1
            assert os.listdir(tmp_path / "out" / str(number)) == ["inside"]
        except Refusal as refusal:
            assert str(path) in str(refusal)
    assert 0 < unpacked < len(archives)


def test_the_package_inside_a_static_library(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSREPO_CACHE", str(tmp_path))
    packed = tar_bytes({MANIFEST_NAME: FORMATS["manifest"].content})
    assert list(unpack_embedded(base64.b64encode(packed)).operators) == ["AddCustom"]
    archives = damaged(gzip.decompress(packed).rstrip(b"\0"), ROUNDS // 2)
    for content in (*damaged(packed, ROUNDS // 2), *(gzip.compress(each + bytes(1024)) for each in archives)):
        with contextlib.suppress(UsageError):
            unpack_embedded(base64.b64encode(content))
    assert os.listdir(tmp_path) == ["static"]


@pytest.mark.parametrize("name", ["version.info", MANIFEST_NAME, "opsrepo-sources.json", trees.TOOLKIT_MARKER])
def test_commands_outlive_damage_to_an_installed_file(tmp_path, capsys, monkeypatch, name):
    # It would start whichever program the damaged marker names as its Python.
    monkeypatch.setattr(compatibility, "_toolkit_rejects", lambda *_: False)
    root = write_tree(tmp_path, {"math/demo/CMakeLists.txt": "add_all_modules_sources(OPTYPE demo)"})
    register_runtime(toolkit_dir())
    package = fake_package(tmp_path)
    assert main(["-C", str(root), "install", str(package)]) == 0
    sources = {"math/demo": {"math/demo/CMakeLists.txt": "00", "common/a.h": "00"}}
    write_tree(toolkit_dir() / "opp/vendors/custom_math", {"opsrepo-sources.json": json.dumps(sources)})
    (path,) = toolkit_dir().rglob(name)
    for content in damaged(path.read_bytes(), ROUNDS // 5):
        path.write_bytes(content)
        status = main(["-C", str(root), "which", "demo", "--json"])
        assert status == 0 or capsys.readouterr() != ("", "")
        if name == trees.TOOLKIT_MARKER:
            assert main(["-C", str(root), "install", str(package)]) == 0 or "error: " in capsys.readouterr().err
