"""A short spelling for the many overloads of a high-level API, and the types that several families share."""

from collections.abc import Sequence

from opsrepo.device.declarations import DTypes, struct, verbatim
from opsrepo.model.shared_types import TILING_STRUCTS

TMP = "?uint8_t:sharedTmpBuffer"
REUSE = "typename T, bool isReuseSource = false"


def forms(name: str, template: str, parameters: str, result: str = "void") -> list[str]:
    """Signatures with and without each parameter that starts with `?`. `T:x` is `const LocalTensor<T>& x`."""
    lists: list[list[str]] = [[]]
    for piece in parameters.split(","):
        parameter = piece.strip().removeprefix("?")
        if ":" in parameter and " " not in parameter:
            parameter = "const LocalTensor<{}>& {}".format(*parameter.split(":"))
        lists = [[*earlier, parameter] for earlier in lists] + (lists if "?" in piece else [])
    return [f"template <{template}> {result} {name}({', '.join(spelled)})" for spelled in lists]


def supported(names: str = "float16 float32", *, lacking: str = "ascend310b", of: str = "T", **by_soc: str) -> DTypes:
    return DTypes(names, of=of, **dict.fromkeys(lacking.split(), ""), **by_soc)


def config(name: str, fields: str, default: str, constructors: Sequence[str] | None = ()) -> str:
    """Declares a configuration struct and its default, and returns the template parameter that takes one."""
    struct(name, fields, constructors=constructors)
    verbatim(f"inline constexpr {name} {default} = {{}};")
    return f"const {name}& config = {default}"


FLOATS = supported()
FLOATS_EVERYWHERE = supported(lacking="")
FROM_A2 = "ascend310b ascend310p"

verbatim(" ".join(f"using tiling::{name};" for name in TILING_STRUCTS))
