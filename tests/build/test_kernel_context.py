from opsrepo.build.context import BuildContext
from opsrepo.build.operators.kernel_context import HostStructs, kernel_folders
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.project.repository import Repository
from tests.support.packages import write_tree

TILING = """#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Sizes)
TILING_DATA_FIELD_DEF(uint8_t, mode);
TILING_DATA_FIELD_DEF(int64_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, Sizes)
}
"""


def structs_of(compiler, root, cmake="", tiling=TILING):
    lists = {"math/scale/CMakeLists.txt": f"add_all_modules_sources()\n{cmake}"}
    repository = Repository.open(write_tree(root, {**lists, "math/scale/op_host/scale_tiling.cpp": tiling}))
    build = OperatorBuild(BuildContext(repository, DEFAULT_SOC, compiler), repository.find("scale"))
    return HostStructs(build, root / "work")


def test_host_structs_make_their_sources_inputs_only_once_asked_for(compiler, tmp_path):
    structs = structs_of(compiler, tmp_path)
    assert structs.compiled == []
    assert [(field.name, field.offset) for field in structs()["Scale"].fields] == [("mode", 0), ("length", 8)]
    assert tmp_path / "math/scale/op_host/scale_tiling.cpp" in structs.compiled[-1].inputs


def test_kernel_folders_follow_dependencies(compiler, tmp_path):
    for name, dependencies in {
        "top": "DEPENDENCIES middle",
        "middle": "DEPENDENCIES low",
        "low": "",
        "apart": "",
    }.items():
        (tmp_path / "math" / name).mkdir(parents=True)
        (tmp_path / "math" / name / "CMakeLists.txt").write_text(f"add_all_modules_sources({dependencies})")
    repository = Repository.open(tmp_path)
    folders = kernel_folders(BuildContext(repository, DEFAULT_SOC, compiler), repository.find("top"))
    assert folders == {name: tmp_path / "math" / name / "op_kernel" for name in ("top", "middle", "low")}

    shared = tmp_path / "common" / "inc" / "op_kernel"
    shared.mkdir(parents=True)
    assert kernel_folders(BuildContext(repository, DEFAULT_SOC, compiler), repository.find("apart")) == {"inc": shared}


def test_a_kernel_reaches_the_operators_that_it_includes_from(compiler, tmp_path):
    includes = {"top": '#include "../middle/m.h"', "middle": '# include "../../low/l.h"', "low": "", "apart": ""}
    for name, text in includes.items():
        write_tree(tmp_path / "nn" / name, {"CMakeLists.txt": "add_all_modules_sources()", "op_kernel/a/k.h": text})
    repository = Repository.open(tmp_path)
    folders = kernel_folders(BuildContext(repository, DEFAULT_SOC, compiler), repository.find("top"))
    assert sorted(folders) == ["low", "middle", "top"]


def test_host_structs_use_the_operators_include_folders(compiler, tmp_path):
    opens = '#include "tiling/platform/platform_ascendc.h"\nusing namespace AscendC;'
    write_tree(tmp_path, {"own/opens.h": opens, "other/opens.h": "#error"})
    cmake = "target_include_directories(x_tiling_obj PRIVATE ../../own)"
    assert list(structs_of(compiler, tmp_path, cmake, f'#include "opens.h"\n{TILING}')()) == ["Scale"]
