import pytest

from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.errors.missing_apis import MissingApi, explain, full_text
from opsrepo.toolchain.host_side.library import compile_host_source


def failure(build_kernels, tmp_path, source):
    with pytest.raises(CompileError) as raised:
        build_kernels(source)
    return explain(str(raised.value), tmp_path)


def test_apis_that_we_lack_are_named_at_their_lines(build_kernels, tmp_path):
    source = (
        "KERNEL(k) {\nMmadMx(1);\nAscendC::MicroAPI::RegTensor<float> r;\nAscendC::Teleport(2);\nMmadMx(3); Mine();\n}"
    )
    error = failure(build_kernels, tmp_path, source)
    assert [(finding.kind, finding.file, finding.line, finding.message) for finding in error.findings] == [
        ("unsupported", str(tmp_path / "kernels.cpp"), line, message)
        for line, message in [
            (2, "MmadMx is for a part of the cube unit, which opsrepo does not emulate"),
            (3, "MicroAPI is for ascend950's register-level programming, which opsrepo does not emulate"),
            (4, "opsrepo has no AscendC::Teleport"),
        ]
    ]
    assert "Mine" in full_text(error) and "Mine" not in str(error)


def test_so_is_a_method(build_kernels, tmp_path):
    error = failure(build_kernels, tmp_path, "KERNEL(k) { TPipe pipe; pipe.InitTeleport(32); }")
    assert "[unsupported] opsrepo has no AscendC::InitTeleport" in str(error)


def test_what_only_cpu_debugging_has_is_refused_as_in_a_build_for_the_chip(build_kernels, tmp_path):
    source = 'KERNEL(k) { LocalTensor<half> x;\nx.ToFile("x");\nx.Print();\nGetTPipePtr()->GetBaseAddr(9); }'
    findings = failure(build_kernels, tmp_path, source).findings
    assert [(finding.line, finding.message.partition(".")[0]) for finding in findings] == [
        (line, f"{name} exists only in CPU debugging")
        for line, name in enumerate(["ToFile", "Print", "GetBaseAddr"], 2)
    ]


def test_so_is_a_header(build_kernels, tmp_path):
    error = failure(build_kernels, tmp_path, '#include "lib/hccl/hccl.h"\n')
    assert "kernels.cpp:1: error: [unsupported] lib/hccl/hccl.h is for communication between devices" in str(error)


def test_so_is_a_tiling_for_the_cube_unit(compiler, tmp_path):
    source = tmp_path / "a_tiling.cpp"
    source.write_text("Conv3DTiling tiling;\nPrelu own;\n")
    with pytest.raises(MissingApi) as raised:
        compile_host_source(compiler, source, tmp_path / "a.o", tmp_path, [])
    assert [(finding.line, finding.message[:43]) for finding in raised.value.findings] == [
        (1, "Conv3DTiling is for a part of the cube unit")
    ]


def test_the_operators_own_mistake_is_not_ours(build_kernels, tmp_path):
    assert not isinstance(failure(build_kernels, tmp_path, "KERNEL(k) { Compute(); }"), MissingApi)


@pytest.mark.parametrize(("name", "area"), [("CreateCubeResGroup", "groups of cube"), ("Subs", "only for ascend950")])
def test_a_basic_api_that_is_not_emulated_is_named_without_its_namespace(tmp_path, name, area):
    [finding] = explain(f"k.cpp:3:5: error: '{name}' was not declared in this scope", tmp_path).findings
    assert finding.message.startswith(name) and area in finding.message


def test_a_crash_of_the_compiler_comes_with_a_way_round_it(tmp_path):
    [finding] = explain("k.cpp:2:39: internal compiler error: Segmentation fault", tmp_path).findings
    assert finding.line == 2 and finding.message.endswith("Set CXX=clang++")
