"""The toolkit's headers as a whole: each can be included, and what opsrepo cannot compute fails only when called."""

import posixpath
import random
import re

import pytest

from opsrepo.model.soc import DEFAULT_SOC, SOCS
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.library import (
    HOST,
    HOST_INCLUDE_DIRS,
    compile_host_source,
    host_flags,
    link_host_library,
)
from opsrepo.toolchain.parts import SDK
from tests.support.host_sources import SOURCES, marked_lines, operator, reported, tensor

SOURCE = SOURCES / "declared.cpp"
FORWARD = re.compile(r'(?:#pragma once\s+)?#include "(.+)"\s*')


@pytest.fixture(scope="module")
def declared(compiler, tmp_path_factory):
    output = tmp_path_factory.mktemp("declared") / "declared.o"
    assert not compile_host_source(compiler, SOURCE, output, SOURCES, []).warnings
    link_host_library(compiler, [output], output.with_suffix(".so"))
    return HostLibrary(output.with_suffix(".so"), DEFAULT_SOC, SOURCES)


def tile(library, op_type, *shape):
    return library.tile(operator(op_type, "x"), [[tensor("float", *shape)]], [])


def library_of(compiler, folder, text):
    (folder / "own.cpp").write_text(text)
    compile_host_source(compiler, folder / "own.cpp", folder / "own.o", folder, [])
    link_host_library(compiler, [folder / "own.o"], folder / "own.so")
    return HostLibrary(folder / "own.so", DEFAULT_SOC, folder)


def leads_to(name, path):
    match = FORWARD.fullmatch(path.read_text())
    if match and (path.parent / match[1]).is_file():
        return posixpath.normpath(f"{name}/../{match[1]}")
    return match[1] if match else name


def test_each_header_compiles_alone_and_all_together(compiler, tmp_path):
    """One that only leads to another is covered by that one, and the prelude has read many already."""
    folders = (HOST.ensure(compiler) / "include", HOST_INCLUDE_DIRS[0])
    headers = {str(path.relative_to(folder)): path for folder in folders for path in folder.rglob("*.h")}
    public = {name: path for name, path in headers.items() if not name.startswith("opsrepo/")}
    (tmp_path / "all.cpp").write_text("".join(f'#include "{name}"\n' for name in sorted(public)))
    assert not compile_host_source(compiler, tmp_path / "all.cpp", tmp_path / "all.o", tmp_path, []).warnings

    prelude = compiler.run([*compiler.command, "-MM", "-xc++", "/dev/null", *host_flags(compiler, tmp_path, [])], "")
    targets = {leads_to(name, path) for name, path in public.items()}
    alone = sorted(name for name in targets if f"/{name}" not in prelude)
    assert {"op_common/log/error_code.h", "base/dlog_pub.h", "opsrepo/host/atvoss/reduce.h"} <= set(alone)
    for name in alone:
        (tmp_path / "one.cpp").write_text(f'#include "{name}"\n')
        flags = ["-c", *host_flags(compiler, tmp_path, [])]
        assert not compiler.compile(tmp_path / "one.cpp", tmp_path / "one.o", flags).warnings, name


@pytest.mark.parametrize("text", ["constexpr long INT_MAX = 7; static_assert(INT_MAX == 7);", "int most = INT_MAX;"])
def test_a_source_may_declare_the_limits_of_c_or_use_them(compiler, tmp_path, text):
    (tmp_path / "limit.cpp").write_text(text)
    compile_host_source(compiler, tmp_path / "limit.cpp", tmp_path / "limit.o", tmp_path, [])
    assert (tmp_path / "limit.o").is_file()


DELEGATING = """#include "base/context_builder/op_tiling_context_builder.h"
static ge::graphStatus Inner(gert::TilingContext* context)
{
    const int64_t length = context->GetInputShape(0)->GetStorageShape().GetDim(0);
    return context->SetTilingKey(length * *context->GetAttrs()->GetInt(0));
}
static ge::graphStatus Outer(gert::TilingContext* context)
{
    gert::Tensor x(*context->GetInputShape(0), {ge::FORMAT_ND, ge::FORMAT_ND, {}}, ge::DT_FLOAT);
    gert::OpTilingContextBuilder builder;
    auto holder = builder.OpType("Inner").IONum(1, 0).AppendAttr(int64_t{3}).InputTensors({&x}).Build();
    Inner(holder.GetContext());
    context->SetBlockDim(1);
    return context->SetTilingKey(holder.GetContext()->GetTilingKey());
}
IMPL_OP_OPTILING(Outer).Tiling(Outer);
"""


def test_tiling_may_build_a_context_for_another_operators_tiling(compiler, tmp_path):
    assert tile(library_of(compiler, tmp_path, DELEGATING), "Outer", 7).key == 21


CHOOSING = """#include "platform/platform_info.h"
#include "register/tilingdata_base.h"
BEGIN_TILING_DATA_DEF(Sizes)
TILING_DATA_FIELD_DEF(uint64_t, ub);
END_TILING_DATA_DEF;
static ge::graphStatus Choose(gert::TilingContext* context)
{
    fe::OptionalInfos wanted;
    wanted.SetSocVersion("Ascend950");
    fe::PlatformInfoManager::GeInstance().SetOptionalCompilationInfo(wanted);
    fe::PlatformInfo info;
    fe::OptionalInfo optional;
    fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(info, optional);
    uint64_t stored = 0;
    Sizes(&stored).set_ub(info.ai_core_spec.ub_size);
    context->SetBlockDim(1);
    return context->SetTilingKey(stored);
}
IMPL_OP_OPTILING(Choose).Tiling(Choose);
"""


def test_host_code_may_choose_the_platform_and_lay_a_tiling_object_over_its_own_bytes(compiler, tmp_path):
    assert tile(library_of(compiler, tmp_path, CHOOSING), "Choose", 7).key == 248 * 1024


def test_no_header_leads_to_its_own_twin():
    """To `#pragma once`, g++ takes files with the same text and time for one, so the twin would be passed over."""
    for path in HOST_INCLUDE_DIRS[0].rglob("*.h"):
        if match := FORWARD.fullmatch(text := path.read_text()):
            beside = path.parent / match[1]
            assert not beside.is_file() or beside.read_text() != text, path


@pytest.mark.parametrize(
    ("op_type", "reason"),
    [
        ("Groups", "GetResCubeGroupWorkSpaceSize is for groups of cube cores"),
        ("Gaps", "this reduction is for views with so many gaps"),
    ],
)
def test_what_is_only_declared_fails_by_name_even_if_the_operator_would_go_on(declared, op_type, reason):
    with pytest.raises(HostError) as raised:
        tile(declared, op_type, 8)
    finding = raised.value.finding
    assert (finding.kind, finding.file, finding.line) == (
        "unsupported",
        str(SOURCE),
        marked_lines(SOURCE.name)[op_type],
    )
    assert finding.message.startswith(reason)


def test_the_radix_helpers_refuse_other_chips_and_answer_on_their_own(declared):
    with pytest.raises(HostError) as raised:
        tile(declared, "Sorts", 8)
    assert [line.split(": ")[-1].split()[0] for line in raised.value.logged] == [
        "GetSortMaxMinTmpSize",
        "GetTopKMaxMinTmpSize",
    ]
    tile(HostLibrary(declared.path, next(soc for soc in SOCS if soc.name == "ascend950"), SOURCES), "Sorts", 8)


def test_tiling_data_may_hold_a_cube_tiling(declared):
    data = memoryview(tile(declared, "HoldsCubeTiling", 8).data)
    assert data[:8].cast("q")[0] == 7
    assert list(data[8:].cast("i")) == [0, 16, *[0] * 8, 64, *[0] * 39]


def test_tiling_may_ask_each_matmul_tiler_and_is_told_of_their_variants(declared):
    """1024 bytes of L0C hold only 16 x 16 floats."""
    for variant, order in ((0, 0), (1, 1)):
        tiling = declared.tile(operator("AsksTilers", "x"), [[tensor("float", 8)]], [], tiler_variant=variant)
        assert reported(tiling) == [0, 0, 0, 64, 32, 3, 48, 16, 16, 1024, -1, -1, 0, order]
        assert tiling.tiler_variants == 4
    assert tile(declared, "HoldsCubeTiling", 8).tiler_variants == 0


@pytest.mark.parametrize(("name", "paths"), [("ascend910b", [1, 0, 1024]), ("ascend950", [1, 1, 4096])])
def test_the_platform_tells_the_generations_of_the_cube_unit_apart(declared, name, paths):
    library = HostLibrary(declared.path, next(soc for soc in SOCS if soc.name == name), SOURCES)
    assert reported(tile(library, "AsksForCubePaths", 8)) == paths


def test_tiling_may_ask_opdev_and_the_runtime_for_the_chip(declared):
    assert reported(tile(declared, "AsksTheDevice", 8)) == [1, 2201, 1, 1, 1]


def test_errors_of_the_c_log_functions_explain_a_refusal(declared):
    with pytest.raises(HostError) as raised:
        tile(declared, "Logs", 8)
    assert raised.value.logged == ("3 rows", "no columns", "EZ0001: name=x")


def test_splits_cover_the_length(declared):
    draw = random.Random(13)
    for _ in range(60):
        length, number = draw.randint(1, 300), draw.randint(1, 60)
        parts, size, tail, pieces, piece, last, power = reported(tile(declared, "Splits", length, number))
        assert (parts - 1) * size + tail == length == (pieces - 1) * piece + last
        assert parts <= number and 0 < tail <= size and (size - 1) * number < length
        assert 0 < last <= number and piece == (number if pieces > 1 else 0)
        assert power == 2 ** (length.bit_length() - 1)


def test_the_hash_has_the_published_values_of_murmur3(declared):
    assert reported(tile(declared, "Hashes", 8)) == [0x514E28B7, 0xBA6BD213, 0xC0363E43]


@pytest.mark.parametrize("name", ["platform/soc_spec.h", "log/log.h"])
def test_a_repositorys_own_copy_of_a_header_wins(compiler, tmp_path, name):
    """The first is one that the prelude reads."""
    own = tmp_path / "inc" / name
    own.parent.mkdir(parents=True)
    defined = "enum class NpuArch : unsigned { OWN };" if "soc" in name else "#define OP_LOGE(text) text"
    own.write_text(f"#pragma once\n{defined}\nconstexpr bool IS_OWN = true;\n")
    source = tmp_path / "a.cpp"
    source.write_text(f'#include "{name}"\nstatic_assert(IS_OWN);\n')
    assert not compile_host_source(compiler, source, tmp_path / "a.o", tmp_path, [tmp_path / "inc"]).warnings


def test_the_toolkits_header_serves_a_source_that_needs_its_names(compiler, tmp_path):
    own = tmp_path / "inc" / "util" / "math_util.h"
    own.parent.mkdir(parents=True)
    own.write_text("namespace Ops::Base {}\nnamespace Ops::Own { int CeilDiv(int, int); }\n")
    source = tmp_path / "a.cpp"
    source.write_text('#include "util/math_util.h"\nint Parts() { return Ops::Base::CeilDiv(7, 2); }\n')
    read = compile_host_source(compiler, source, tmp_path / "a.o", tmp_path, [tmp_path / "inc"]).inputs
    assert own not in read and any(path.name == own.name for path in read)


def test_an_absent_json_library_is_named(compiler, tmp_path):
    (tmp_path / "a.cpp").write_text("#include <nlohmann/absent.hpp>\n")
    with pytest.raises(CompileError, match="apt install nlohmann-json3-dev"):
        compile_host_source(compiler, tmp_path / "a.cpp", tmp_path / "a.o", tmp_path, [])


def test_the_toolkits_header_is_tried_where_the_repositorys_twin_lacks_its_names(compiler, tmp_path):
    (tmp_path / "op_host").mkdir()
    twin = "namespace Ops::Base {}\nnamespace Ops::Own { template <class> int ReduceDims(...); }\n"
    (tmp_path / "op_host/infershape_reduce_util.h").write_text(twin)
    (tmp_path / "sources").mkdir()
    (source := tmp_path / "sources/infer.cpp").write_text(
        '#include "op_host/infershape_reduce_util.h"\nusing namespace Ops::Base;\nauto reduce = ReduceDims<int>;\n'
    )
    assert not compile_host_source(compiler, source, tmp_path / "infer.o", tmp_path, [tmp_path]).warnings


def test_a_program_may_declare_data_itself_beside_the_headers_that_lack_it(compiler, tmp_path):
    (source := tmp_path / "a.cpp").write_text(
        '#include "experiment_ops.h"\n#include "nn_other.h"\n'
        "namespace ge { REG_OP(Data).OUTPUT(y, TensorType::ALL()).OP_END_FACTORY_REG(Data) }\n"
    )
    compile_host_source(compiler, source, tmp_path / "a.o", tmp_path, [SDK / "graph" / "op_proto"])
