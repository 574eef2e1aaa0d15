"""install, uninstall, which, env and the spellings of CANN's build.sh, with packages that need no compiler."""

import json
import re

import pytest

from opsrepo.cli import build_sh
from opsrepo.cli.commands import command_names
from opsrepo.cli.main import main
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.package.provenance import PROVENANCE_NAME, source_hashes
from opsrepo.toolchain.toolkits.assembly import toolkit_environment
from tests.support.cli import ROOT, repository_with
from tests.support.packages import fake_package, write_tree


@pytest.fixture
def cli(tmp_path, capsys):
    def call(*arguments):
        status = main(["-C", str(tmp_path), *map(str, arguments)])
        return status, *capsys.readouterr()

    return call


def test_install_makes_the_toolkit_and_uninstall_takes_short_names(cli, tmp_path, opsrepo_home):
    for package in (fake_package(tmp_path), fake_package(tmp_path, kind="full")):
        assert cli("install", package, "--quiet")[:2] == (0, "SUCCESS\n")
    status, _, err = cli("uninstall", "custon")
    assert status == 2 and "Did you mean 'custom'" in err
    assert cli("uninstall", "../vendors/custom_math")[0] == 2
    assert [cli("uninstall", name)[0] for name in ("custom", "builtin", "custom")] == [0, 0, 2]
    assert not list(opsrepo_home.rglob("*.so"))


def test_uninstall_looks_under_an_install_path(cli, tmp_path):
    cli("install", fake_package(tmp_path), "--install-path", tmp_path / "there")
    assert "give that here too" in cli("uninstall", "custom")[2]
    assert cli("uninstall", "custom", "--install-path", tmp_path / "there")[0] == 0
    assert not list((tmp_path / "there/vendors").iterdir())


def test_install_checks_the_soc_of_the_device(cli, tmp_path):
    package = fake_package(tmp_path, soc="ascend310p")
    assert "Rebuild it with --soc=ascend910b" in cli("install", package)[2]
    assert cli("install", package, "--soc", "Ascend310P3")[0] == 0
    status, out, err = cli("which", "demo")
    assert status == 1 and "custom_math" in out and "built for ascend310p" in err


@pytest.mark.parametrize(
    ("name", "message"),
    [("missing.run", "no such file"), ("theirs.run", "made by CANN"), ("a.tar.gz", "Unpack it with tar")],
)
def test_install_refuses_other_files(cli, tmp_path, name, message):
    write_tree(tmp_path, {"theirs.run": "#!/bin/sh\n# makeself\n"})
    status, _, err = cli("install", tmp_path / name)
    assert status == 2 and message in err


def test_which_lists_the_packages_in_the_order_of_the_search(cli, tmp_path, toolkit, install):
    assert cli("which")[1].startswith("No package is installed.")
    install(fake_package(tmp_path, vendor="low", op_type="Other"))
    install(fake_package(tmp_path, vendor="high"))
    install(fake_package(tmp_path, vendor="hurt"))
    write_tree(toolkit / "opp/vendors", {"hurt_math/opsrepo-package.json": "{", "stray/file": ""})
    status, out, _ = cli("which")
    assert status == 0 and "high_math 1.0.0 for ascend910b (custom)" in out and "operators: Other" in out
    listed = json.loads(cli("which", "--json")[1])["packages"]
    assert [(each["name"], each["operators"], bool(each["ignored"])) for each in listed] == [
        ("hurt_math", [], True),
        ("high_math", ["Demo"], False),
        ("low_math", ["Other"], False),
        ("stray", [], True),
    ]


def test_which_tells_of_a_stale_winner_and_of_possible_mixing(cli, tmp_path, toolkit, install):
    install(fake_package(tmp_path, vendor="low", dtypes=("float32", "int32")))
    install(fake_package(tmp_path, vendor="high"))
    write_tree(tmp_path, {"math/demo/CMakeLists.txt": "", "math/demo/op_kernel/demo.h": "", "common/inc/a.h": ""})
    hashes = {"math/demo": source_hashes(tmp_path, "math/demo", ["common/inc/a.h"])}
    write_tree(toolkit / "opp/vendors/high_math", {PROVENANCE_NAME: json.dumps(hashes)})
    assert "built from the same sources" in cli("which", "Demo")[1]

    write_tree(tmp_path, {"common/inc/a.h": "// edited", "math/demo/op_host/new_tiling.cpp": ""})
    report = json.loads(cli("which", "aclnnDemo", "--json")[1])
    assert (report["winner"]["name"], report["shadowed"][0]["name"]) == ("high_math", "low_math")
    assert report["older_than_working_tree"] is True
    assert report["changed_files"] == ["common/inc/a.h", "math/demo/op_host/new_tiling.cpp"]
    (mix,) = report["mixes"]
    assert "high_math has no kernel for x=int32, y=int32" in mix and "low_math" in mix

    status, _, err = cli("which", "demi")
    assert status == 1 and "Did you mean 'demo'" in err


def test_the_environment_can_be_applied_twice_and_keeps_a_sourced_vendor_ahead(tmp_path):
    once = toolkit_environment(tmp_path, DEFAULT_SOC, {"PATH": "/bin", "LD_LIBRARY_PATH": "/vendor/lib:"})
    assert toolkit_environment(tmp_path, DEFAULT_SOC, once) == once
    assert once["LD_LIBRARY_PATH"] == f"{tmp_path}/lib64:/vendor/lib:{tmp_path}/opp/vendor_lib"
    assert once["PYTHONPATH"] == f"{tmp_path}/python/site-packages"


def test_env_leaves_a_foreign_folder_alone(cli, opsrepo_home):
    write_tree(opsrepo_home, {"cann/set_env.sh": ""})
    status, out, err = cli("env")
    assert (status, out) == (2, "")
    assert "real CANN" in err


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--pkg --soc=ascend910b --ops=a,b -j16 -O3", "pkg --soc=ascend910b --ops=a,b -j16 -O3"),
        ("--experimental --run_example a eager cust", "run_example --experimental a eager cust"),
        ("--run_example a eager --simulator --soc=ascend950", "run_example a eager --soc=ascend950"),
        ("--genop=experimental/math/a", "genop experimental/math/a"),
        ("--genop_aicpu=math/a", "genop --aicpu math/a"),
        ("--make_clean", "make_clean"),
        ("--opkernel --ops=a --mssanitizer", "build --opkernel --ops=a"),
        ("--soc=ascend310p", "build --soc=ascend310p"),
        ("-u --ophost --ops=a", "ut --ophost --ops=a"),
    ],
)
def test_canns_spellings_become_commands(typed, meant):
    assert build_sh.translate(typed.split(), [*command_names(), "ut"]) == meant.split()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        *((f"--pkg {flag}", f"{flag} is not supported: ") for flag in build_sh.REFUSED),
        ("pkg --asan", "It is not supported: "),
        ("--pkg --pkg-type=rpm", "for the emulator"),
        ("--pkg -u", "cannot be given together"),
        ("--pkg --genop=math/a", "cannot be given together"),
        ("--pkg --ophost", "cannot be given together"),
        ("--pkg --jit --opkernel", "cannot be given together"),
        ("--pkg --oom --build-type=Debug", "cannot be given together"),
        ("--opapi --ops=a", "only under -u"),
        ("--static", "goes with --pkg"),
        ("--cov", "goes with -u"),
        ("--run_example a eager --simulator", "needs --soc"),
        ("--run_example a eager --vendor_name=v", "needs `cust`"),
        ("--make_clean --ops=a", "does not take '--ops=a'"),
        ("--pgk", "Did you mean '--pkg'"),
        ("--soc ascend910b pkg", "write `pkg` first"),
        ("--pkg --vendor_name=../x", "ASCII letters"),
        ("--pkg --vendor_name=", "ASCII letters"),
        ("--pkg --vendor_name=v --kind=full", "has no vendor"),
        ("--pkg --rule_launch=no-such-launcher", "not found on PATH"),
    ],
)
def test_a_flag_that_cannot_work_is_refused_with_the_reason(cli, typed, message):
    status, out, err = cli(*typed.split())
    assert (status, out) == (2, "")
    assert message in err


def test_the_manual_lists_every_flag():
    listed = set(re.findall(r"`(--?[a-z_0-9-]+)", (ROOT / "docs/reference/build-sh.md").read_text()))
    assert {*build_sh.REFUSED, *build_sh.GOES_WITH, *build_sh.ACTIONS} <= listed


def test_make_clean_empties_only_an_operator_repository(cli, tmp_path):
    write_tree(tmp_path, {"build/a/b.o": "", "build_out/c.run": ""})
    assert "another project's" in cli("--make_clean")[2]
    repository_with(tmp_path, "arange")
    assert cli("--make_clean")[0] == 0
    assert not list(tmp_path.glob("build*/*"))
