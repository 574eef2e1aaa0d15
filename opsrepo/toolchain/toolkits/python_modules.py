"""The toolkit's Python modules. They are not installed with opsrepo, where they would hide those of a real CANN."""

import sys
import sysconfig
import textwrap
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.package.installer.trees import TOOLKIT_MARKER
from opsrepo.toolchain.parts import PACKAGE

MODULE_NAMES = ("tbe", "te", "topi")

_HEAD = '''\
"""Written by opsrepo. Importing this puts its emulation of {what} in this module's place."""

import importlib.machinery
import importlib.util
import os
import sys

'''
_LOADER = """\
if "opsrepo" not in sys.modules:
    spec = importlib.util.spec_from_file_location("opsrepo", {package!a})
    sys.modules["opsrepo"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["opsrepo"])
# Another Python of the same version can borrow opsrepo's own dependencies.
if sys.implementation.cache_tag == {tag!a} and not importlib.util.find_spec("ml_dtypes"):
    sys.path.append({dependencies!a})
if sys.version_info < (3, 10) or not importlib.util.find_spec("ml_dtypes"):
    raise ImportError("{what} needs Python 3.10 or later, with ml_dtypes. This has both: " + {python!a})

importlib.import_module({installer!a}).install({arguments})
"""
_UNLESS_INSTALLED = """\
others = [folder for folder in sys.path if not os.path.exists(os.path.join(folder, {marker!a}))]
installed = importlib.machinery.PathFinder.find_spec(__name__, others)
if installed and installed.origin:
    sys.modules[__name__] = importlib.util.module_from_spec(installed)
    installed.loader.exec_module(sys.modules[__name__])
else:
"""


def write_python_modules(site_packages: Path) -> None:
    def loader(what: str, installer: str, arguments: str = "") -> str:
        return _LOADER.format(
            what=what,
            installer=installer,
            arguments=arguments,
            package=str(PACKAGE / "__init__.py"),
            tag=sys.implementation.cache_tag,
            dependencies=sysconfig.get_path("platlib"),
            python=sys.executable,
        )

    dsl = _HEAD.format(what="the TBE DSL") + loader("the emulated TBE DSL", "opsrepo.dsl.modules")
    for name in MODULE_NAMES:
        write_file(site_packages / f"{name}.py", dsl)
    toolkit = ascii(str(site_packages.parent.parent))
    ours = textwrap.indent(loader("the emulated torch_npu", "opsrepo.api.pytorch.npu.package", toolkit), "    ")
    head = _HEAD.format(what="torch_npu") + _UNLESS_INSTALLED.format(marker=f"../../{TOOLKIT_MARKER}")
    write_file(site_packages / "torch_npu.py", head + ours)
