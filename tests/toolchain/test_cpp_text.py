import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.toolchain.cpp_text import code_only, rewrite_launches
from opsrepo.toolchain.kernels.scan import plain_value, uses_key_as_constant


def bracketed(text):
    return rewrite_launches(text, lambda launch: f"[{launch.kernel}|{launch.configuration}|{launch.arguments}]")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k<<<n, nullptr, s>>>(x, f(y));", "[k|n, nullptr, s|x, f(y)];"),
        ("if (a < b) ns::k<T, V<2>><<<n >> 1, 0, s>>> (x);", "if (a < b) [ns::k<T, V<2>>|n >> 1, 0, s|x];"),
        ('k<<<1>>>(")"); k<<<2>>>();', '[k|1|")"]; [k|2|];'),
        ("if (a) b->c[i].k<<<1>>>(); else (k<1, 2>)<<<2>>>();", "if (a) [b->c[i].k|1|]; else [(k<1, 2>)|2|];"),
        ("if (a)k<<<1>>>(); (void)k<<<2>>>();", "if (a)[k|1|]; (void)[k|2|];"),
        ("if (a) ::k<<<1>>>(); if (a)::k<<<1>>>();", "if (a) [::k|1|]; if (a)[::k|1|];"),
        ("int n = 1'000; k<<<n>>>('a');", "int n = 1'000; [k|n|'a'];"),
    ],
)
def test_launches_are_found(text, expected):
    assert bracketed(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "// k<<<1>>>(x)",
        "/* k<<<1>>>(x) */",
        '"k<<<1>>>(x)"',
        'R"(" k<<<1>>>(x))"',
        "operator<<<A<B<C>>>(x)",
        "a.operator<<<A<B<C>>>(x)",
    ],
)
def test_what_only_looks_like_a_launch_is_left(text):
    assert bracketed(text) == text


def test_lines_after_a_launch_keep_their_numbers():
    assert rewrite_launches("k<<<1,\n2>>>(\nx);\nnext", lambda _: "f()").splitlines()[3] == "next"


@given(st.text("/*\"'\\\n a(R)", max_size=40))
def test_blanking_moves_nothing(text):
    assert all(
        new in (old, " ") and (new == "\n") == (old == "\n") for old, new in zip(text, code_only(text), strict=True)
    )


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        *{"0": 0, "(12UL)": 12, "010": 8, "0x1Full": 31, "0b11": 3, "true": 1, "C_DT_BF16": 27}.items(),
        ("(900000000 + (2))", 900000002),
        *dict.fromkeys(["(1) + (2)", "-1", "1.5", "MODE", "1 << 2"]).items(),
    ],
)
def test_only_plain_values_are_read_without_the_compiler(expression, value):
    assert plain_value(expression) == value


@pytest.mark.parametrize(
    ("text", "constant"),
    [
        ("#elif TILING_KEY_VAR == 2", True),
        ("#if A && \\\n TILING_KEY_IS(1)", True),
        ("if constexpr (TILING_KEY_IS(1)) {", True),
        ("Kernel<T, TILING_KEY_IS(1)> k;", True),
        ("#if A\nif (TILING_KEY_IS(1)) {", False),
        ("constexpr int n = 1; if (TILING_KEY_IS(1)) {} // TILING_KEY_VAR", False),
        ('REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR == 1", S);', False),
    ],
)
def test_uses_that_need_a_compile_for_each_key(text, constant):
    assert uses_key_as_constant(text) == constant
