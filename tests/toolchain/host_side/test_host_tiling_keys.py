import subprocess

from opsrepo.toolchain.parts import BASE_INCLUDE
from tests.support.worked_keys import WORKED_KEYS

INCLUDE = '#include "ascendc/host_api/tiling/template_argument.h"\n'
OTHER_OPERATOR = """
#include "tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Other, ASCENDC_TPL_UINT_DECL(n, 2, ASCENDC_TPL_UI_LIST, 20, 7,),);
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(n, ASCENDC_TPL_UI_LIST, 7),
    ASCENDC_TPL_TILING_STRUCT_SEL(S)),);
uint64_t OtherKey(int n)
{
    struct Context {
        void SetTilingKey(uint64_t value) { key = value; }
        uint64_t key;
    } context{};
    ASCENDC_TPL_SEL_PARAM(&context, n);
    return context.key;
}
"""


def test_worked_keys_in_a_program_that_links_several_operators(compiler, tmp_path):
    declarations = "".join(
        f"namespace op{i} {{ ASCENDC_TPL_ARGS_DECL(Op, {worked.declaration});\n"
        f"uint64_t Key() {{ return GET_TPL_TILING_KEY({', '.join(map(str, worked.arguments))}); }} }}\n"
        for i, worked in enumerate(WORKED_KEYS)
    )
    calls = ", ".join(f"op{i}::Key()" for i in range(len(WORKED_KEYS)))
    (tmp_path / "other.cpp").write_text(OTHER_OPERATOR)
    (tmp_path / "main.cpp").write_text(
        f"{INCLUDE}#include <cstdio>\n{declarations}uint64_t OtherKey(int);\n"
        "ASCENDC_TPL_ARGS_DECL(Main, ASCENDC_TPL_UINT_DECL(n, 2, ASCENDC_TPL_UI_LIST, 1, 2, 7));\n"
        f"int main() {{ for (unsigned long long key : {{{calls}, OtherKey(7), GET_TPL_TILING_KEY(7)}})\n"
        'std::printf("%llu\\n", key); }\n'
    )
    flags = [tmp_path / "other.cpp", f"-I{BASE_INCLUDE}", "-Wall", "-Wextra", "-Werror"]
    compiler.compile(tmp_path / "main.cpp", tmp_path / "keys", flags)
    printed = subprocess.run([tmp_path / "keys"], capture_output=True, text=True, check=True).stdout
    assert list(map(int, printed.split())) == [*(worked.key for worked in WORKED_KEYS), 1, 2]
