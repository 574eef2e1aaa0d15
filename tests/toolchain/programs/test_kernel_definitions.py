import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.toolchain.programs import prologues
from opsrepo.toolchain.programs.definitions import find_kernels, without_kept_words

PARAMETERS = {
    "uint8_t* x": "x",
    "const float*__restrict y": "y",
    "Pair<1, 2> pair": "pair",
    "unsigned int": None,
    "const Tiling": None,
    "a::Tiling": None,
    "uint8_t*": None,
    "int table[4]": "table",
    "[[maybe_unused]] int unused": "unused",
    "float z = Half(1, 2)": "z",
    "bool wide = (sizeof(Pair<1, 2>) > 4)": "wide",
    "void (*call)(int, int)": "call",
}
QUALIFIERS = {
    "": None,
    "__vector__": ("0", "1"),
    "__cube__": ("1", "0"),
    "__mix__(1, (N + 1))": ("1", "(N + 1)"),
    "__attribute__((noinline))": None,
}
GAPS = (" ", "\n", '\n# 7 "a__global__(.h" 3 4\n')


@given(
    st.lists(st.sampled_from(sorted(PARAMETERS)), max_size=4),
    st.sampled_from(sorted(QUALIFIERS)),
    st.booleans(),
    st.sampled_from(GAPS),
)
def test_a_kernel_is_read_however_it_is_spelled(parameters, qualifier, is_first, gap):
    words = [qualifier, "__global__"] if is_first else ["__global__", qualifier]
    head = gap.join(['extern "C"', *words, "void", "k", f"({f',{gap}'.join(parameters)})"])
    text = f'int a;\nconst char* b = "__global__ void no() {{}}";\n{head}{gap}{{ if (a) {{ f("}}"); }} }}\nint c;\n'
    (kernel,) = find_kernels(text)
    assert (kernel.name, kernel.cores) == ("k", QUALIFIERS[qualifier])
    assert [each.name for each in kernel.parameters] == [PARAMETERS[each] for each in parameters]
    assert text[kernel.start : kernel.end] == ' if (a) { f("}"); } }'
    for changed in (prologues.for_cube_cores(text, [kernel], prologues.Settings()), text):
        cleaned = without_kept_words(changed)
        assert cleaned.count("\n") == text.count("\n") and "__mix__" not in cleaned
        assert '"__global__ void no() {}"' in cleaned and (gap in cleaned)


def test_a_type_may_stand_on_a_declaration_in_the_body_or_outside_any_kernel():
    first, second, third = find_kernels("""
        __global__ __cube__ void first();
        __global__ void first() {}
        __global__ void second() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); KERNEL_TASK_TYPE(1 + 1, A::B); }
        void helper() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }
        template <int N> __schedmode__(1) __global__ void third() {}""")
    assert first.cores == ("1", "0")
    assert second.task_types == {None: "AIV_ONLY", "1 + 1": "B"}
    assert (third.task_types, third.schedule_mode, third.is_template) == ({None: "MIX_AIC_1_1"}, "1", True)


def test_a_kernels_own_type_comes_before_that_of_a_namesake():
    (kernel,) = find_kernels("namespace a { __global__ __cube__ void k(); } __global__ __vector__ void k() {}")
    assert kernel.cores == ("0", "1")


@pytest.mark.parametrize("text", ["__global__", "__global__ void k(", "__global__ void k() { {", "__global__ int x;"])
def test_broken_code_is_left_to_the_compiler(text):
    assert find_kernels(text) == []
