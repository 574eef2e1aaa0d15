"""The folder of the emulated torch_npu package: its headers, and its library, which is built for one PyTorch."""

import functools
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.files import copy_tree, write_file
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.parts import SDK, Part, compile_sdk_sources
from opsrepo.toolchain.toolkits.acl import ACL, ACL_INCLUDE

PACKAGE_NAME = "torch_npu"
LIBRARY = f"{PACKAGE_NAME}/lib/libtorch_npu.so"
_SDK = SDK / "torch"


@dataclass(frozen=True)
class Torch:
    folder: Path
    version: str
    has_cxx11_abi: bool
    include_dirs: Callable[[], Sequence[str]]
    """Asked only for a build, as that is slow. conda keeps the headers outside `folder`."""


def _build(torch: Torch, compiler: Compiler, folder: Path) -> None:
    include = folder / PACKAGE_NAME / "include"
    copy_tree(_SDK / "include", include)
    # Extensions that g++ builds are given no other folder.
    for name in ("acl", "aclnn"):
        copy_tree(ACL_INCLUDE / name, include / name)
    write_file(folder / PACKAGE_NAME / "__init__.py", '"""opsrepo makes this package when it is imported."""\n')
    sources = [
        *sorted((_SDK / "src").glob("*.cpp"), reverse=True),
        SDK / "acl/src/request.cpp",
        SDK / "base/src/json.cpp",
    ]
    flags = ["-std=c++20", "-O0", "-g0", "-fvisibility=hidden", f"-I{_SDK / 'include'}", f"-I{ACL_INCLUDE}"]
    flags += [
        *(f"-isystem{each}" for each in torch.include_dirs()),
        f"-D_GLIBCXX_USE_CXX11_ABI={torch.has_cxx11_abi:d}",
    ]
    objects = compile_sdk_sources(compiler, sources, folder, flags)
    libraries = [
        f"-L{torch.folder / 'lib'}",
        "-ltorch_cpu",
        "-lc10",
        f"-L{ACL.ensure(compiler) / 'lib64'}",
        "-lascendcl",
    ]
    # Extensions that convert tensors with pybind11 get that code through this library.
    libraries += ["-Wl,--no-as-needed", "-ltorch_python"]
    compiler.link(
        [*objects, "-shared", "-Wl,-soname,libtorch_npu.so,-z,defs,-z,nodelete", *libraries], folder / LIBRARY
    )
    shutil.rmtree(folder / "objects")


def torch_backend(torch: Torch) -> Part:
    inputs = (Path(__file__), _SDK, *ACL.inputs)
    return Part("torch", inputs, functools.partial(_build, torch), lambda: f"{torch.version} {torch.has_cxx11_abi}")
