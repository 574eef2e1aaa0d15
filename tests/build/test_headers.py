"""Headers that are on no include path, or that were looked for and absent."""

import numpy as np
import pytest

import opsrepo
from opsrepo.model.errors import OpsrepoError
from tests.support import tiny
from tests.support.cli import replace_once
from tests.support.packages import write_tree


def result(operator):
    return int(operator(np.array([10], np.int32), out=(1,))[0])


def test_the_only_file_that_ends_with_a_name_is_used_until_there_are_two(checkout, capfd):
    (checkout / tiny.OFFSET).unlink()
    replace_once(checkout / tiny.TILING, '"offset.h"', '"sub/offset.h"')
    replace_once(checkout / tiny.KERNEL, '"factor.h"', '"factor.h"\n#include "sub/offset.h"')
    write_tree(checkout, {"one/sub/offset.h": "#define OFFSET 5", "two/offset.h": "", "tests/sub/offset.h": "#error"})
    assert tiny.package(checkout)
    assert capfd.readouterr().err.count("sub/offset.h is on no include path, so one/sub/offset.h is used") == 1
    with opsrepo.open(checkout) as repository:
        operator = repository.op("tiny")
        assert result(operator) == 35
        write_tree(checkout, {"two/sub/offset.h": "#define OFFSET 7"})
        with pytest.raises(OpsrepoError, match=r"could be one/sub/offset\.h, two/sub/offset\.h\. .* include_dirs"):
            result(operator)
        write_tree(checkout, {"pyproject.toml": "[tool.opsrepo]\ninclude_dirs = ['two']"})
        assert result(operator) == 37


def test_a_header_that_was_absent_is_an_input(checkout):
    asks = '#if __has_include("tuning/offset.h")\n#include "tuning/offset.h"\n#else\n#include "offset.h"\n#endif'
    replace_once(checkout / tiny.TILING, '#include "offset.h"', asks)
    with opsrepo.open(checkout) as repository:
        operator = repository.op("tiny")
        assert result(operator) == 31
        write_tree(checkout, {"common/inc/tuning/offset.h": "#define OFFSET 2"})
        assert result(operator) == 32
        write_tree(checkout, {"tuning/offset.h": "#define OFFSET 4"})
        assert result(operator) == 34


def test_the_roots_cmake_file_and_kernel_options_are_inputs_of_an_open_repository(checkout):
    (checkout / tiny.OFFSET).unlink()
    write_tree(checkout, {"a/offset.h": "#define OFFSET 1", "b/offset.h": "#define OFFSET 2"})
    write_tree(
        checkout, {"CMakeLists.txt": "include_directories(a)", tiny.FACTOR: "#ifndef FACTOR\n#define FACTOR 3\n#endif"}
    )
    table = '[{"name": "Tiny", "compute_units": ["ascend910b"], "compile_options": ["-DFACTOR=5"]}]'
    with opsrepo.open(checkout) as repository:
        operator = repository.op("tiny")
        assert result(operator) == 31
        write_tree(checkout, {"CMakeLists.txt": "include_directories(b)"})
        assert result(operator) == 32
        write_tree(checkout, {"scripts/kernel/binary_config/ascendc_config.json": table})
        assert result(operator) == 52


def test_a_dependency_may_hold_the_tiling_of_a_whole_family(checkout):
    family = checkout / "ops/math/family"
    write_tree(family, {"CMakeLists.txt": "add_all_modules_sources()", "op_host/offset.h": "#define OFFSET 9"})
    (checkout / tiny.TILING).rename(family / "op_host/family_tiling.cpp")
    replace_once(checkout / tiny.OPERATOR / "CMakeLists.txt", "aclnn)", "aclnn DEPENDENCIES family)")
    assert tiny.call(checkout, 10) == 39


def test_a_folder_found_for_one_header_does_not_choose_another(checkout):
    (checkout / tiny.OFFSET).unlink()
    replace_once(checkout / tiny.TILING, '"offset.h"', '"only.h"\n#include "offset.h"')
    write_tree(checkout, {"one/only.h": "", "one/offset.h": "#define OFFSET 5", "two/offset.h": "#define OFFSET 7"})
    with opsrepo.open(checkout) as repository, pytest.raises(OpsrepoError, match=r"one/offset\.h, two/offset\.h"):
        result(repository.op("tiny"))
