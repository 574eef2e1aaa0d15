"""The files that a Kirin project's build deploys, by their place in the DDK's platform folder."""

import json
from collections.abc import Sequence

from opsrepo.build.context import BuildContext
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.build.packaging.contents import kernel_files
from opsrepo.build.packaging.standalone import PROTOTYPES, all_prototypes
from opsrepo.codegen.ops_info import ops_info
from opsrepo.codegen.render import render
from opsrepo.package.ddk import PACKAGE_FOLDER
from opsrepo.package.layout import Identity
from opsrepo.toolchain.toolkits.assembly import link_index_library

_KERNELS = "ops/impl/custom"


def platform_files(
    context: BuildContext, identity: Identity, builds: Sequence[OperatorBuild]
) -> dict[str, str | bytes]:
    definitions = [each.definition for build in builds for each in build.definitions()]
    library, layout = context.build_dir / "packages" / identity.name / "libcustom_op.so", identity.layout
    members = (f"$ORIGIN/../{PACKAGE_FOLDER}/{name}" for name in (layout.tiling_library, layout.inference_library))
    link_index_library(context.compiler, members, library)
    files: dict[str, str | bytes] = {
        "config/npu_custom_opinfo.json": json.dumps(ops_info(definitions), indent=2) + "\n",
        f"lib64/{library.name}": library.read_bytes(),
        f"{_KERNELS}/{PROTOTYPES}": all_prototypes(builds),
    }
    for source in (source for build in builds for source in kernel_files(build)):
        files[f"{_KERNELS}/{source.relative_to(context.root / 'op_kernel')}"] = source.read_bytes()
    for definition in definitions:
        module = render(
            "kirin_operator.py.j2", definition=definition, soc=context.soc, project=ascii(str(context.root))
        )
        files[f"{_KERNELS}/{definition.kernel_file}.py"] = module
    return files
