import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.library import ENTRY_POINT, compile_host_source, link_host_library
from tests.support.host_sources import SOURCES, marked_lines, operator, reported, tensor

SOURCE = SOURCES / "tilings.cpp"
LINES = marked_lines(SOURCE.name)


def failure(library, op_type):
    with pytest.raises(HostError) as raised:
        library.tile(operator(op_type, "x"), [[tensor("float", 0, 3)]], [])
    return raised.value


def test_a_refusal_carries_the_operators_own_words(library, capfd):
    error = failure(library, "Refuses")
    assert error.finding is None
    assert str(error).splitlines() == [
        "tiling of Refuses failed for x=float32[0, 3]:",
        f"    {SOURCE}:{LINES['Refuses'] - 1}: x has dtype DT_BFLOAT16; expected float",
        f"    {SOURCE}:{LINES['Refuses']}: size 3 is 100% wrong",
    ]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("level", "to_stdout", "stream", "shown"),
    [
        ("0", "1", 0, ["[DEBUG]", "[WARNING]", "[ERROR]", "[ERROR]"]),
        ("2", "0", 1, ["[WARNING]", "[ERROR]", "[ERROR]"]),
        ("", "1", 0, ["[ERROR]", "[ERROR]"]),
        ("4", "1", 0, []),
    ],
)
def test_the_environment_shows_other_levels(library, capfd, monkeypatch, level, to_stdout, stream, shown):
    monkeypatch.setenv("ASCEND_GLOBAL_LOG_LEVEL", level)
    monkeypatch.setenv("ASCEND_SLOG_PRINT_TO_STDOUT", to_stdout)
    assert len(failure(library, "Refuses").logged) == 2
    printed = capfd.readouterr()
    assert ([line.split()[0] for line in printed[stream].splitlines()], printed[1 - stream]) == (shown, "")


def test_a_message_saved_as_gbk_is_readable(library):
    assert str(failure(library, "RefusesInGbk")).endswith(": 类型")


def test_tiling_data_larger_than_its_buffer(library):
    assert "but the buffer holds 65,536" in str(failure(library, "Overfills"))


@pytest.mark.parametrize(
    ("op_type", "words"),
    [
        ("Divides", "division by zero"),
        ("Null", "null pointer"),
        ("Wild", "invalid memory access"),
        ("Throws", "threw std::out_of_range: vector"),
        ("ThrowsInt", "threw int"),
        ("Aborts", "aborted"),
        ("Exits", "called exit(3)"),
        ("Recurses", "stack overflow"),
        ("Spins", "did not return within 0.2 s"),
    ],
)
def test_a_crash_is_a_finding_and_the_library_goes_on(library, op_type, words):
    crashing = HostLibrary(library.path, DEFAULT_SOC, SOURCES, time_limit=0.2) if op_type == "Spins" else library
    for _ in range(2):
        finding = failure(crashing, op_type).finding
        assert (finding.kind, finding.file, finding.line) == ("host-fault", str(SOURCE), LINES[op_type])
        assert words in finding.message
        assert library.tile(operator("Results"), [], []).block_dim == 7


def test_a_finding_gives_callers_arguments_and_last_words(library):
    assert failure(library, "Divides").finding.details[:3] == (
        f"called from {SOURCE}:{LINES['caller']}",
        "called with x=float32[0, 3]",
        f"{SOURCE}:{LINES['caller'] - 1}: last words",
    )


def test_without_a_source_root_files_are_relative(library):
    assert failure(HostLibrary(library.path, DEFAULT_SOC), "Null").finding.file == "tilings.cpp"


def test_without_addr2line_the_library_is_named(library, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert failure(library, "Null").finding.file == str(library.path)


def test_an_exception_that_the_operator_catches_is_no_fault(library):
    assert reported(library.tile(operator("Catches"), [], [])) == [-1]


def test_signal_handlers_are_put_back(library):
    received = []
    previous = signal.signal(signal.SIGXCPU, lambda *_: received.append(True))
    try:
        failure(library, "Null")
        signal.raise_signal(signal.SIGXCPU)
    finally:
        signal.signal(signal.SIGXCPU, previous)
    assert received


def test_two_libraries_on_several_threads(library, tmp_path):
    twin = HostLibrary(shutil.copy(library.path, tmp_path / "twin.so"), DEFAULT_SOC)
    definition = operator("Arithmetic", attributes=["int", "int"])
    with ThreadPoolExecutor(4) as pool:
        tilings = pool.map(lambda n: (library, twin)[n % 2].tile(definition, [], [], [n, 1]), range(40))
        assert [reported(tiling)[0] for tiling in tilings] == list(range(40))


def test_only_the_entry_point_is_exported(library):
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", library.path], text=True)
    assert [line.split()[-1] for line in listing.splitlines()] == [ENTRY_POINT]


def build(compiler, root, body):
    root.mkdir(exist_ok=True)
    source = root / "one_tiling.cpp"
    source.write_text(
        '#include "register/op_impl_registry.h"\nint Elsewhere();\n'
        f"IMPL_OP_OPTILING(One).Tiling([](gert::TilingContext* context) {{ return context->SetBlockDim({body}); }});"
    )
    compile_host_source(compiler, source, root / "one.o", root, [])
    link_host_library(compiler, [root / "one.o"], root / "one.so")
    return root / "one.so"


def test_a_rebuilt_library_replaces_the_loaded_one(compiler, tmp_path):
    for blocks in (1, 2):
        rebuilt = HostLibrary(build(compiler, tmp_path, blocks), DEFAULT_SOC)
        assert rebuilt.tile(operator("One"), [], []).block_dim == blocks


def test_a_library_does_not_depend_on_its_folder(compiler, tmp_path):
    assert build(compiler, tmp_path / "a", 1).read_bytes() == build(compiler, tmp_path / "另 一个", 1).read_bytes()


def test_an_undefined_function_fails_the_link(compiler, tmp_path):
    with pytest.raises(CompileError, match="Elsewhere"):
        build(compiler, tmp_path, "Elsewhere()")


def test_a_file_that_is_no_library(tmp_path):
    (tmp_path / "broken.so").write_text("text")
    with pytest.raises(OpsrepoError, match=r"broken\.so: not a host library"):
        HostLibrary(tmp_path / "broken.so", DEFAULT_SOC)
