"""squared_diff, with a probe among its op_api files that uses the opdev API in good and bad ways."""

import json
import os
import shlex
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from opsrepo.build.context import BuildContext
from opsrepo.build.runs.working_tree import build_eager_examples
from opsrepo.package.manifest import Manifest
from opsrepo.project.repository import Repository
from opsrepo.verify.example import device_environment, run_example
from tests.support.cli import opsrepo, replace_once, repository_with, run, succeeded
from tests.support.packages import write_tree

SOURCES = Path(__file__).parent / "hand_written"
OPERATOR = "ops/experimental/math/squared_diff"
PROBE = f"{OPERATOR}/op_api/aclnn_probe.cpp"
CHAIN = "out 40.5 128 392 12.5 144.5 288"
"""([1, 4, 2, 5, 3, 6] - [10, 20, 30, 10, 20, 30])^2 / 2"""
DIFFERENCE = "out -9 -8 -7 -6 -5 -4"
CORES = """
#include <dlfcn.h>
#include <string>
// Two, if the toolkit's library of tilers is beside this one, is ready, knows nothing and offers no tiler.
long CoresFromCommon() {
    Dl_info own;
    dladdr(reinterpret_cast<void*>(CoresFromCommon), &own);
    std::string path = own.dli_fname;
    const size_t name = path.rfind("libcust_opmaster_rt2.0.so");
    if (name == path.npos) return 1;
    void* legacy = dlopen((path.substr(0, name) + "libophost_comm_legacy.so").c_str(), RTLD_LAZY);
    if (!legacy || dlsym(legacy, "LegacyGenTbeMatmulTiling")) return 1;
    const auto prepare = reinterpret_cast<bool (*)()>(dlsym(legacy, "LegacyTilingParsePrepareForOpCache"));
    const auto query = reinterpret_cast<unsigned (*)()>(dlsym(legacy, "LegacyQueryBank"));
    return prepare() && query() != 0 ? 2 : 1;
}
"""
COMMON = {
    "common/src/op_api/factor.cpp": "float FactorFromCommon() { return 0.25f; }\n",
    "common/inc/doubling.h": "float Doubled(float value);\n",
    "common/src/doubling.cpp": "float Doubled(float value) { return 2 * value; }\n",
    "common/src/op_host/cores.cpp": CORES,
    "common/src/op_host/unused.cpp": '#include "what/opsrepo/lacks.h"\n',
}


def line_of(marker):
    lines = (SOURCES / "probe/op_api/aclnn_probe.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))


@pytest.fixture(scope="module")
def built(tmp_path_factory, compiler):
    root = repository_with(tmp_path_factory.mktemp("hand") / "手 written", "squared_diff")
    shutil.copytree(SOURCES / "probe", root / OPERATOR, dirs_exist_ok=True)
    shutil.copytree(SOURCES / "helper", root / "ops/math/helper")
    write_tree(root, COMMON)
    replace_once(root / OPERATOR / "CMakeLists.txt", "ACLNNTYPE", "DEPENDENCIES helper ACLNNTYPE")
    tiling = root / OPERATOR / "op_host/squared_diff_tiling.cpp"
    replace_once(tiling, "namespace optiling {", "long CoresFromCommon();\nnamespace optiling {")
    replace_once(tiling, "std::min(tiles, cores)", "std::min({tiles, cores, CoresFromCommon()})")
    telling = 'if (GetSysWorkSpacePtr() == y) printf("the workspace is the output\\n");'
    replace_once(root / OPERATOR / "op_kernel/squared_diff.cpp", "TPipe pipe;", f"TPipe pipe; {telling}")
    repository = Repository.open(root)
    context = BuildContext(repository, repository.settings.soc, compiler)
    operators = repository.select(["squared_diff"])
    examples = build_eager_examples(context, operators, operators[0].examples("eager"))
    programs = {source.stem.removeprefix("test_aclnn_"): path for source, path in examples.executables.items()}
    environment = device_environment(context, examples.packages)

    def probe(which, program="probe", **variables):
        return run_example(programs[program], {**environment, "PROBE": which, **variables}, root, capture=True)

    return SimpleNamespace(root=root, probe=probe, package=examples.packages[0])


def test_the_teaching_example_passes_and_says_who_did_what(built):
    done = built.probe("", "squared_diff")
    assert done.problem(["SquaredDiff"]) is None, done.output
    assert done.journal.findings == []
    assert done.launches_text() == "  kernels: SquaredDiff x3\n  built-in, in NumPy: Contiguous x4, Cast x3, ViewCopy"
    assert done.journal.launches[0].block_dim == 2, "the limit comes from a source in common/"


def test_an_example_may_convert_a_weight_but_does_not_pass_by_that_alone(built):
    done = built.probe("", "weight")
    sizes, is_nz, stored = done.output.splitlines()
    assert (sizes, is_nz) == (f"{32 * 32} {3 * 32 * 64}", "1")
    places = [(row, 16 * strip + column) for strip in range(2) for row in range(32) for column in range(16)]
    assert [*map(int, stored.split())] == [17 * j + i + 1 if i < 17 and j < 18 else 0 for i, j in places]
    assert done.problem(["SquaredDiff"])


def test_helpers_and_methods(built):
    assert built.probe("facts").output.splitlines() == [
        "[4, 5, 3] 0",
        "DT_INT16 0",
        "-70000 -inf -70144 1 0",
        "Ascend910B 2201 48 65536 1 131072",
        "DT_FLOAT[3, 2] with strides [1, 3] 0 1",
        "[6] 1 [2, 3]",
        "3 1",
        "out 1 2 3 4 5 6",
    ]


@pytest.mark.parametrize("which", ["dependency", "moved", "related"])
def test_a_dependencys_function_beats_the_built_in_and_the_executor_repeats(built, which):
    done = built.probe(which, AGAIN="1")
    assert done.output == "out 0 1 4 9 16 25\nout 100 121 144 169 196 225\n"
    assert [str(record) for record in done.journal.built_ins] == ["OnesLike"] * 2


def test_a_built_in_function_launches_a_packages_kernel_for_the_dtypes_that_it_takes(built):
    manifest, folder = Manifest.read(built.package), built.package.parent
    replace(manifest, operators={"Sub": manifest.operators["SquaredDiff"]}).write(folder)
    with_sub = {"OPSREPO_WORKING_TREE": json.dumps([str(folder)])}
    assert built.probe("sub", **with_sub).output == "out 0 1 4 9 16 25\n"
    passed_over = built.probe("integer_sub", **with_sub)
    assert passed_over.output.endswith("so the built-in Sub runs in its place.\nout 0 1 2 3 4 5\n")
    assert passed_over.journal.launches == []


def test_a_launch_may_bring_its_own_workspace(built):
    assert built.probe("workspace").output == "the workspace is the output\nout 0 1 4 9 16 25\n"
    assert built.probe("new_workspace").output == "4096\nout 0 0 0 0 0 0\n"
    assert "2 tensors, but a kernel has one workspace" in built.probe("two_workspaces").output


def test_a_missing_workspace_fails_the_run(built):
    done = built.probe("chain", NO_WORKSPACE="1")
    assert "aclnnProbe returned 161001" in done.problem(["SquaredDiff"])


@pytest.mark.parametrize(
    ("which", "cause"),
    [
        ("answer_zero", "its first phase answered a workspace size of 0, although the launches that it recorded need"),
        ("answer_nothing", "its first phase returned without uniqueExecutor.ReleaseTo(executor), having recorded 2"),
        ("answer_null", "its first phase overwrote *executor"),
    ],
)
def test_an_answer_that_contradicts_the_launches_is_named_as_the_cause(built, which, cause):
    assert cause in built.probe(which).output


def test_built_in_functions_take_strings_and_return_lists_and_pairs(built):
    # [3, 2, 1] loses its first and repeats its new first; then the places [2, 1, 0] are subtracted.
    assert built.probe("results").output == "out 0 1 1 3 4 4\n"


def test_the_report_macros_of_host_code_reach_the_program(built):
    assert "x has dtype DT_FLOAT; expected int8" in built.probe("report").output


def test_an_input_that_is_a_reference_and_an_output_is_updated(built):
    assert built.probe("reference").output == "1 0 0\nout 1 4 9 16 25 36\n"


def test_an_ai_cpu_fall_back_computes_but_is_no_pass(built):
    done = built.probe("ai_cpu")
    assert done.output == "out 1 4 9 16 25 36\n"
    assert "no kernel of Square ran" in done.problem(["Square"])
    assert done.launches_text() == "  kernels: none\n  built-in, in NumPy: Square (AI CPU)"


@pytest.mark.parametrize(
    ("which", "words"),
    [
        ("own_ai_cpu", "take the AI CPU path, and the built-in layer lacks SquaredDiff"),
        ("lost_reference", "SetRef(0) says that Square updates its input 0, but the built-in Square writes only"),
        ("no_kernel", "no package provides the operator Elsewhere"),
        ("wrong_dtype", "SquaredDiff does not take x1=float32, x2=int32"),
    ],
)
def test_a_failed_launch_that_the_operator_ignores_fails_the_second_phase(built, which, words):
    done = built.probe(which)
    (fatal,) = [refusal for refusal in done.journal.refusals if refusal.fatal]
    assert fatal.function == "aclnnProbe"
    assert words in fatal.message and f"{PROBE}:" in fatal.message
    assert "\nout " not in done.output


def test_a_function_that_nothing_defines_ends_the_program_by_name(built):
    done = built.probe("no_function")
    assert done.exit_status == 127
    assert "calls l0op::Eigen(aclTensor const*, aclOpExecutor*), which no operator" in done.output


def test_a_null_tensor_is_named_before_the_program_ends(built):
    done = built.probe("null")
    assert done.exit_status < 0 and "used a null tensor" in done.output


def test_a_kernel_is_not_shielded_from_strides(built):
    done = built.probe("strided")
    (finding,) = done.journal.findings
    assert (finding.kind, finding.line) == ("not-contiguous", line_of("strided")) and finding.file.endswith(PROBE)
    assert done.output.endswith("out 0 0 0 0 0 0\n"), "the kernel read the storage in order"


def test_a_logged_error_reaches_the_program(built):
    recent = built.probe("x").output.partition("recent: aclnnProbeGetWorkspaceSize failed with status 161002: ")[2]
    assert recent == f"{PROBE}:{line_of('logged')}: no probe is called x\n"


def test_packages(built, tmp_path):
    home = {"OPSREPO_HOME": tmp_path / "home"}
    *_, static = succeeded(opsrepo(built.root, "pkg", "--static", "--experimental", **home)).stdout.splitlines()
    with tarfile.open(static) as archive:
        archive.extractall(tmp_path, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    (unpacked,) = tmp_path.glob("cann-*static*")
    exports = shlex.split(succeeded(opsrepo(built.root, "env", **home)).stdout)
    variables = dict(word.split("=", 1) for word in exports if word != "export")
    toolkit, source = Path(variables["ASCEND_HOME_PATH"]), SOURCES / "probe/examples/test_aclnn_probe.cpp"
    flags = [
        f"-{flag}{base / folder}" for base in (unpacked, toolkit) for flag, folder in (("I", "include"), ("L", "lib64"))
    ]
    libraries = ["-lcann_math_static", "-lnnopbase", "-lascendcl"]
    succeeded(run([os.environ.get("CXX", "g++"), source, *flags, *libraries, "-o", tmp_path / "static"]))
    assert succeeded(run([tmp_path / "static"], **variables)).stdout == f"{CHAIN}\n"

    (package,) = (built.root / "build_out").glob("*.run")
    succeeded(opsrepo(built.root, "install", package, **home))
    done = succeeded(
        opsrepo(built.root, "run_example", "squared_diff", "eager", "cust", "--example_name=probe", **home)
    )
    assert CHAIN in done.stdout
    (stand_in,) = home["OPSREPO_HOME"].rglob("libophost_comm_legacy.so")
    assert stand_in.with_name("libcust_opmaster_rt2.0.so").is_file(), "where CoresFromCommon looks for it"
    assert "built-in, in NumPy: Transpose, CopyToNpu, BroadcastTo, Muls" in done.stdout

    command = "run_example", "squared_diff", "eager", "cust", "--example_name=probe"
    fallen_back = opsrepo(built.root, *command, PROBE="own_ai_cpu", **home)
    assert (fallen_back.returncode, fallen_back.stdout) == (1, f"{DIFFERENCE}\n")
    assert "kernels: SquaredDiff (AI CPU fall-back)" in fallen_back.stderr


def test_an_operator_with_only_an_ai_cpu_kernel_passes_on_that(built):
    folder = shutil.copytree(SOURCES / "probe", built.root / "ops/math/on_cpu")
    (folder / "examples/test_aclnn_weight.cpp").unlink()
    shutil.copytree(
        built.root / OPERATOR / "op_api",
        folder / "op_api",
        ignore=shutil.ignore_patterns("aclnn_*"),
        dirs_exist_ok=True,
    )
    (folder / "CMakeLists.txt").write_text("add_all_modules_sources()")
    done = succeeded(opsrepo(built.root, "run_example", "on_cpu", "eager", PROBE="own_ai_cpu"))
    assert done.stdout.startswith(f"{DIFFERENCE}\nPASSED")


def test_only_versioned_c_functions_join_a_library_to_the_toolkit(built):
    (library,) = built.root.glob("build/**/squared_diff/op_api/lib/libcust_opapi.so")
    symbols = [line.split(None, 2)[-2:] for line in run(["nm", "-D", library]).stdout.splitlines()]
    assert not [name for _, name in symbols if name.startswith("_Z") and "aclnn" not in name and "@" not in name]
    assert {name for kind, name in symbols if name.startswith("Opsrepo") and not name.endswith("V1")} == {
        "OpsrepoRunExecutor"
    }
