"""The variables with which a program gets its device from this opsrepo, and its operators from the working tree."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.package.installer.compatibility import SOC_VARIABLE
from opsrepo.runtime.environment import DEVICE_VARIABLE, KERNEL_SERVER_VARIABLE, WORKING_TREE_VARIABLE
from opsrepo.toolchain.toolkits.acl import write_device_launcher


def device_environment(context: BuildContext, working_tree: Sequence[Path] | None) -> dict[str, str]:
    """With no working-tree folders, the device searches the installed packages."""
    environment = {
        name: value for name, value in os.environ.items() if name not in (WORKING_TREE_VARIABLE, KERNEL_SERVER_VARIABLE)
    }
    environment[SOC_VARIABLE] = context.soc.name
    environment[DEVICE_VARIABLE] = str(write_device_launcher(context.build_dir))
    if working_tree is not None:
        environment[WORKING_TREE_VARIABLE] = json.dumps([str(folder) for folder in working_tree])
    return environment
