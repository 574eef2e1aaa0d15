"""The coverage of an operator that was called through the Python API, as by `check`."""

from dataclasses import replace

from opsrepo.api.built import BuiltOperator
from opsrepo.api.source_tree import SourceTree
from opsrepo.build.operators.checked_tiling import CheckedTiling
from opsrepo.model.errors import OpsrepoError
from opsrepo.verify.coverage.lines import Coverage
from opsrepo.verify.coverage.measurement import Measurement


def operator_coverage(measurement: Measurement, operator: BuiltOperator) -> Coverage:
    """Columns that no case used are compiled too, or their lines would not be missed."""
    assert isinstance(operator.tree, SourceTree)
    build, definition = operator.tree.build, operator.definition
    binaries, notes = [build.tiling_library], []
    if build.inference_library and not operator.inference_failure:
        binaries.append(build.inference_library)
    if str(checked := CheckedTiling(build).library) in build.context.files_made:
        binaries.append(checked)
    for column, library in enumerate(build.kernels.libraries(definition)):
        try:
            operator.build_columns([column])
            binaries.append(library)
        except OpsrepoError:
            notes.append(f"the kernel for {definition.describe_column(column)} is not counted: it does not compile")
    return replace(measurement.read(binaries, [operator.source], build.context.root, operator.soc), notes=notes)
