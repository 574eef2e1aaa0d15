"""The other names by which projects written for CANN reach into a toolkit: folders, and libraries that hold nothing."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from opsrepo.files import write_file
from opsrepo.package.installer import atomic, built_in

_COMPONENTS = ("acllib", "compiler", "runtime")
"""In CANN each has an include/ and a lib64/ of its own."""

_EMPTY_LIBRARIES = """acl_op_compiler ascend_dump ascendalog c_sec cann_legacy_static cpudebug error_manager
ge_common_base metadef mmpa npu_drv npu_drv_camodel opp_registry ops_base pem_davinci profapi register runtime
runtime_camodel unified_dlog"""
"""Link lines name these for CANN's own needs. A program that calls into one gets the linker's error, by name."""
_OTHER_NAMES = {
    **dict.fromkeys(("ascendc_acl_stub", "ascendc_runtime"), "ascendcl"),
    "platform": "tiling_api",
}

# Archives, since a shared library with such a common name would hide another program's on LD_LIBRARY_PATH.
_EMPTY_ARCHIVE = b"!<arch>\n"


def write_empty_libraries(lib64: Path) -> None:
    for name in _EMPTY_LIBRARIES.split():
        write_file(lib64 / f"lib{name}.a", _EMPTY_ARCHIVE)
    for name, real in _OTHER_NAMES.items():
        # A linker reads a file that is no library as a script.
        write_file(lib64 / f"lib{name}.a", f"INPUT(-l{real})\n")


def link_other_folders(toolkit: Path, files: Iterable[str]) -> None:
    """`files` are the toolkit's own, relative to it."""
    stub = toolkit / "lib64" / "stub"
    links = {toolkit / name: built_in.arch_folder() for name in _COMPONENTS}
    libraries = (path.name for path in map(PurePosixPath, files) if str(path.parent) == "lib64")
    links |= {stub / name: f"../{name}" for name in libraries}
    links[toolkit / "lib64" / "libacl_rt.so"] = "libascendcl.so"
    stub.mkdir(exist_ok=True)
    for link, target in links.items():
        if not os.path.lexists(link):
            atomic.replace_link(link, target)
