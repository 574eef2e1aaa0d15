import re
from pathlib import Path

import pytest

from opsrepo.cli.bisheng import main
from opsrepo.model.errors import UsageError
from opsrepo.toolchain.driver.arguments import Source, read_command


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("k.asc", "K.ASC", "m.cpp", "x.o", "libx.so.1", "notes.txt", "k.aicpu"):
        (tmp_path / name).touch()


def read(line, **environ):
    return read_command(line.split(), environ)


def test_a_source_keeps_its_place_among_libraries_and_flags_go_where_they_matter(tmp_path):
    command = read("-O2 k.asc -I inc -D A=1 -lm x.o -Wl,-z,now m.cpp libx.so.1 -Wall -o out --npu-arch dav-2201 -fPIC")
    kernel, host = Source(tmp_path / "k.asc", True), Source(tmp_path / "m.cpp", False)
    assert command.link_line == ["-O2", kernel, "-lm", "x.o", "-Wl,-z,now", host, "libx.so.1"]
    assert command.compile_flags == ["-O2", f"-I{tmp_path}/inc", "-DA=1", "-Wall"]
    assert (command.product, command.output, command.soc.name) == ("program", Path("out"), "ascend910b")


@pytest.mark.parametrize(
    ("line", "kinds"),
    [
        ("m.cpp -x asc m.cpp -xc++ k.asc -x none K.ASC", [False, True, False, True]),
        ("-x c++ m.cpp --asc-aicore-lang", [True]),
    ],
)
def test_which_sources_are_ascend_c(line, kinds):
    assert [source.is_ascend_c for source in read(line).sources] == kinds


@pytest.mark.parametrize(
    ("line", "product"), [("-shared", "shared"), ("-lib", "archive"), ("-dc", "object"), ("-c -shared", "object")]
)
def test_what_is_made(line, product):
    assert read(line).product == product


@pytest.mark.parametrize(
    ("line", "chosen", "soc"),
    [
        ("--npu-arch=dav-3510", "ascend910b", "ascend950"),
        ("--npu-arch=dav-2201", "ascend910_93", "ascend910_93"),
        ("--npu-soc=Ascend310P3", "", "ascend310p"),
        ("--npu-soc=Ascend310P3 --npu-arch=dav-2201", "", "ascend910b"),
        ("--cce-aicore-arch=dav-c220-vec", "", "ascend910b"),
    ],
)
def test_the_architecture_decides_the_soc(line, chosen, soc):
    assert read(line, OPSREPO_SOC=chosen).soc.name == soc


def test_a_response_file_and_the_flags_of_synchronisation(tmp_path):
    (tmp_path / "flags").write_bytes(b"\xef\xbb\xbf--cce-auto-sync=off\r\n'-DA=b c' --run-mode=CPU\r\n")
    command = read("@flags")
    assert (command.auto_sync, command.compile_flags, command.is_cpu_style) == (False, ["-DA=b c"], True)


@pytest.mark.parametrize(
    "words",
    [
        *("--enable-simt", "--aicore-only", "-fsanitize=address", "-S", "-static", "--cce-never-heard-of"),
        *("-mllvm -cce-aicore-dcci-before-kernel-end=false", "--npu-arch=dav-9999", "--run-mode=gpu", "-x cuda"),
        *("notes.txt", "absent.asc", "k.aicpu", "-o"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(words):
    with pytest.raises(UsageError, match=f"^{re.escape(words)}"):
        read(words)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("k.asc", "name its architecture"),
        ("-lm", "no source is named"),
        ("-c k.asc m.cpp -o a.o", "several sources"),
        ("m.cpp -o m.cpp", "would overwrite a source"),
    ],
)
def test_a_wrong_command_writes_nothing(tmp_path, capsys, line, told):
    before = sorted(tmp_path.iterdir())
    assert main(line.split()) == 2
    assert told in capsys.readouterr().err and sorted(tmp_path.iterdir()) == before
