import os
import shutil
import subprocess
import sys

import pytest

from opsrepo.model.soc import soc_named
from opsrepo.toolchain.kernels.sdk import kernel_flags, kernel_part
from opsrepo.toolchain.parts import PACKAGE


def test_each_soc_has_a_precompiled_header(compiler, tmp_path):
    if compiler.is_clang:
        pytest.skip("only g++ takes one")
    soc, source = soc_named("ascend950"), tmp_path / "empty.cpp"
    kernel_part(soc).ensure(compiler)
    source.write_text('#include "kernel_operator.h"\n')
    trace = compiler.compile(source, tmp_path / "empty.o", ["-c", "-H", *kernel_flags(compiler, soc)]).warnings
    assert trace.startswith(f"! {kernel_part(soc).folder(compiler)}/")


def test_kernels_are_rebuilt_for_a_new_declaration_and_not_for_a_new_planner(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "opsrepo", ignore=shutil.ignore_patterns("__pycache__"))
    code = "from opsrepo.toolchain.kernels.sdk import *; print(kernel_part(DEFAULT_SOC).generated())"
    environment = {**os.environ, "OPSREPO_CACHE": str(tmp_path / "cache")}

    def after(old, new):
        family = copy / "device/isa/movement/copies.py"
        assert old in family.read_text()
        family.write_text(family.read_text().replace(old, new))
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)

    first = after("", "")
    assert after("use DataCopyPad", "use a padded copy") == first
    assert after("uint32_t rsv", "uint32_t rsv; uint32_t more") != first
