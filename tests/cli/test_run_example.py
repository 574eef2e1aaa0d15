"""The edit-and-run loop on a freshly generated operator."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from tests.support.cli import ROOT, opsrepo, replace_once, run, succeeded
from tests.support.packages import write_tree

OPERATOR = "ops/experimental/math/add_custom"
KERNEL = f"{OPERATOR}/op_kernel/add_custom.h"


def doit(repository, *arguments):
    return run([sys.executable, "-m", "doit", *arguments], cwd=repository)


def run_example(repository, *arguments):
    return opsrepo(repository, "run_example", "add_custom", "eager", *arguments)


def steps_of(done):
    kinds = ("define", "tiling", "inference", "kernel", "aclnn", "link", "example")
    return sorted(
        words[0] for words in map(str.split, done.stderr.splitlines()) if len(words) == 2 and words[0] in kinds
    )


@contextmanager
def edited(path, old, new):
    original = path.read_bytes()
    replace_once(path, old, new)
    try:
        yield
    finally:
        path.write_bytes(original)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("loop")
    (root / "ops").mkdir()
    for name in ("dodo.py", "pyproject.toml"):
        shutil.copy(ROOT / name, root)
    succeeded(doit(root, "genop", "experimental/math/add_custom"))
    assert "PASSED test_aclnn_add_custom.cpp" in succeeded(doit(root, "run_example", "add_custom", "eager")).stdout
    return root


def test_a_second_run_builds_nothing(repository):
    assert succeeded(run_example(repository)).stderr == ""


def test_a_wrong_kernel_fails_and_mending_it_rebuilds_only_the_kernel(repository):
    with edited(repository / KERNEL, "AscendC::Add(", "AscendC::Sub("):
        wrong = run_example(repository)
    assert wrong.returncode == 1
    assert "FAILED test_aclnn_add_custom.cpp" in wrong.stderr
    assert steps_of(succeeded(run_example(repository))) == ["kernel"] * 3


def test_a_column_is_compiled_when_it_is_launched_and_is_never_stale(repository):
    """The float16 column has been built, and is spoiled while the example does not launch it."""
    example = repository / OPERATOR / "examples/test_aclnn_add_custom.cpp"
    original = example.read_text()
    without_halves = original.replace("RunCase<Float16>", "RunCase<Float32>")
    spoiled = 'static_assert(sizeof(T) != 2, "no halves today"); AscendC::Add('
    with edited(repository / KERNEL, "AscendC::Add(", spoiled):
        with edited(example, original, without_halves):
            assert steps_of(succeeded(run_example(repository))) == ["example", "kernel", "kernel"]
        with edited(example, original, original + "\n"):
            failed = run_example(repository, "--json")
    assert failed.returncode == 1
    assert failed.stderr.count("opsrepo: error: cannot compile") == 1
    assert "no halves today" in json.loads(failed.stdout)["error"]
    succeeded(run_example(repository))


def test_editors_get_a_command_for_every_source(repository):
    entries = json.loads((repository / "build/compile_commands.json").read_text())
    by_name = {os.path.basename(entry["file"]): entry for entry in entries}
    assert {"add_custom_def.cpp", "add_custom_tiling.cpp", "test_aclnn_add_custom.cpp"} <= by_name.keys()
    kernel = by_name["add_custom.cpp"]
    succeeded(run([*kernel["arguments"], "-fsyntax-only"], cwd=kernel["directory"]))


def test_doit_shows_the_real_tasks(repository):
    assert {"kernel", "tiling", "example"} <= {
        line.split()[0] for line in succeeded(doit(repository, "list")).stdout.splitlines()
    }
    succeeded(doit(repository, "run", f"kernel:{OPERATOR}"))
    info = succeeded(doit(repository, "info", f"kernel:{OPERATOR}")).stdout
    assert "up-to-date" in info
    assert KERNEL in info
    assert "run_example       Build an operator" in succeeded(doit(repository, "help")).stdout


def test_doit_and_the_commands_find_each_others_work_done(repository):
    commands = [("run_example", "add_custom", "eager", "--noexec"), ("pkg", "--kind", "custom")]
    for command in commands:
        succeeded(opsrepo(repository, *command))
    example = f"example:{OPERATOR}/*test_aclnn_*"
    lines = succeeded(doit(repository, "run", "package", "link", example)).stdout.splitlines()
    assert {line.partition(":")[0] for line in lines} >= {"-- package", "-- example", "-- kernel", "-- tiling"}
    assert [line for line in lines if not line.startswith("-- ")] == []
    (repository / "build/pkg.receipt").unlink()
    assert [steps_of(succeeded(opsrepo(repository, *command))) for command in commands] == [[], []]


def test_doit_cleans_and_builds_a_task(repository):
    library = repository / "build/ascend910b" / OPERATOR / "libcust_opmaster_rt2.0.so"
    succeeded(doit(repository, "clean", f"link:{OPERATOR}/libcust_opmaster_rt2.0.so"))
    assert not library.exists()
    succeeded(doit(repository, f"link:{OPERATOR}/libcust_opmaster_rt2.0.so"))
    assert library.exists()


def test_a_bare_doit_clean_leaves_only_the_users_files(repository, tmp_path):
    copy = shutil.copytree(repository, tmp_path / "copy", symlinks=True)
    write_tree(copy, {"build_out/cann-910b-ops-math_1.0.0_linux-x86_64.run": "", "build_out/notes.txt": "mine"})
    succeeded(doit(copy, "clean", "--dry-run"))
    assert (copy / "build/compile_commands.json").exists()
    succeeded(doit(copy, "clean"))
    assert (os.listdir(copy / "build"), os.listdir(copy / "build_out")) == ([], ["notes.txt"])
    assert (repository / "build/ascend910b" / OPERATOR / "libcust_opmaster_rt2.0.so").exists()


@pytest.mark.parametrize(
    ("written", "status", "message"),
    [
        ("IMPL_OP_OPTILING(AddCustm)", 1, "error: [no-tiling] IMPL_OP_OPTILING names AddCustm"),
        ("#define MINE AddCustom\n#define TILES(type) \\\nIMPL_OP_OPTILING(type)\nTILES(MINE)", 0, ""),
    ],
    ids=["misspelt", "through a macro"],
)
def test_pkg_needs_the_tiling_under_the_operators_name(repository, written, status, message):
    with edited(repository / OPERATOR / "op_host/add_custom_tiling.cpp", "IMPL_OP_OPTILING(AddCustom)", written):
        done = opsrepo(repository, "pkg", "--ops=add_custom")
    assert (done.returncode, "no-tiling" in done.stderr) == (status, bool(message)), done.stderr
    assert message in done.stderr


def test_a_terminal_gets_a_progress_bar(repository):
    (repository / "build/ascend910b" / OPERATOR / "libcust_opmaster_rt2.0.so").unlink()
    terminal, other_end = pty.openpty()
    command = [sys.executable, "-m", "opsrepo", "-C", repository, "run_example", "add_custom", "eager", "--noexec"]
    environment = {**os.environ, "TERM": "xterm", "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=other_end, env=environment) as process:
        os.close(other_end)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(terminal, 4096):
                shown += chunk
    os.close(terminal)
    assert process.returncode == 0
    assert "━".encode() in shown


def test_an_operator_that_lacks_the_soc_says_which_it_has(repository):
    done = run_example(repository, "--soc=Ascend310P3")
    assert done.returncode == 2
    assert "not configured for ascend310p, only for ascend910b" in done.stderr


def test_a_key_with_no_kernel_is_decoded(repository):
    key_header = repository / OPERATOR / "op_kernel/add_custom_tiling_key.h"
    selection = key_header.read_text().rpartition("ASCENDC_TPL_SEL(")[2]
    with edited(
        key_header, selection, "ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(schMode, ASCENDC_TPL_UI_LIST, 0)));\n#endif\n"
    ):
        done = run_example(repository)
    assert done.returncode == 1
    assert "error: [tiling-key] tiling chose key 1 (schMode=1)" in done.stderr
    assert "keys that exist:\n      0 (schMode=0)" in done.stderr


def test_a_compile_error_is_short_unless_all_is_asked_for(repository):
    with edited(repository / KERNEL, "yQueue_.EnQue(y);", "yQueue_.EnQue(y, y);"):
        short, whole = run_example(repository).stderr, run_example(repository, "-v").stderr
    assert "EnQue(LocalTensor<T> tensor)" in short and "candidate" not in short and "candidate" in whole
    with edited(repository / KERNEL, "yQueue_.EnQue(y);", "DTYPE_Z z;"):
        assert "no input or output 'z'. Those that it has give DTYPE_X1, DTYPE_X2," in run_example(repository).stderr


def test_what_an_example_misses_of_acl_is_unsupported(repository):
    example = next((repository / KERNEL).parent.with_name("examples").glob("test_aclnn_*.cpp"))
    for written in ("int later = aclrtTeleport();", 'extern "C" int aclrtTeleport(); int later = aclrtTeleport();'):
        with edited(example, "int main(", f"{written}\nint main("):
            assert "error: [unsupported] opsrepo has no aclrtTeleport" in run_example(repository).stderr


def test_a_compile_error_is_shown_once(repository):
    with edited(repository / KERNEL, "yQueue_.EnQue(y);", "yQueue_.EnQue(misspelt);"):
        done = run_example(repository)
    assert done.returncode == 1
    assert len([line for line in done.stderr.splitlines() if "error:" in line and "misspelt" in line]) == 1
    # The example has started meanwhile, and must be ended before it is refused a kernel.
    assert "PASSED" not in done.stdout and "could not be built" not in done.stderr


def test_the_device_fits_a_limit_on_addresses_or_names_it(repository):
    def limited(mebibytes, *words):
        command = [sys.executable, "-m", "opsrepo", "-C", repository, *words]
        done = run(["sh", "-c", f'ulimit -v {mebibytes << 10}; exec "$@"', "sh", *command], OPENBLAS_NUM_THREADS=1)
        return done.returncode, done.stdout + done.stderr

    succeeded(run_example(repository))
    assert limited(3072, "run_example", "add_custom", "eager")[0] == 0
    status, said = limited(900, "run_example", "add_custom", "eager")
    assert status == 1 and "needs 1 GiB of addresses, but may use only 900 MiB" in said
    status, said = limited(1024, "check", "add_custom", "--dtype", "float32", "--shape", "12000000")
    assert status != 0 and "leaves the device 128 MiB" in said


@pytest.mark.parametrize("module", ["opsrepo.startup", "argparse", "opsrepo.cli.commands.ops"])
def test_ctrl_c_while_modules_are_imported_prints_one_line(module):
    code = (
        "import runpy, signal, sys\n"
        "class Keyboard:\n"
        f"    def find_spec(name, *more): return signal.raise_signal(signal.SIGINT) if name == {module!r} else None\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.meta_path.insert(0, Keyboard)\n"
        "runpy.run_module('opsrepo', run_name='__main__')"
    )
    done = run([sys.executable, "-c", code, "ops"])
    assert (done.returncode in (130, -signal.SIGINT), done.stderr) == (True, "opsrepo: interrupted.\n")
