"""Calls an operator's hand-written aclnn function. Each call is a program of its own, built from the working tree."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from opsrepo.api import aclnn_program
from opsrepo.api.aclnn_signature import AclnnParameter, find_signature
from opsrepo.api.arrays import Array, dtype_of, members_of, reach_of
from opsrepo.api.errors import Refused, raise_findings
from opsrepo.build.context import BuildContext
from opsrepo.build.operators.aclnn import AclnnBuild
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.build.runs.program_environment import device_environment
from opsrepo.build.runs.working_tree import build_eager_examples
from opsrepo.files import decode_text
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.runtime.journal import JOURNAL_VARIABLE, Journal
from opsrepo.toolchain.processes import tied
from opsrepo.toolchain.toolkits.acl import acl_libraries

_FORMATS_BY_RANK = {3: "NCL", 4: "NCHW", 5: "NCDHW"}
"""As torch_npu labels its tensors."""


class AclnnFunction:
    def __init__(
        self,
        context: Callable[[], BuildContext],
        operator: tuple[str, bool],
        name: str | None,
        environment: Mapping[str, str],
    ) -> None:
        """`operator` is its name, and whether the experimental tree is preferred."""
        self._context, self._operator, self._environment = context, operator, environment
        self.signature = find_signature(context().repository.find(*operator), name)

    def __call__(self, arguments: Sequence[Any]) -> Journal:
        """One for each parameter. Arrays are passed with their strides, and those that it writes are updated."""
        context, signature = self._context(), self.signature
        operator = context.repository.find(*self._operator)
        if find_signature(operator, signature.name) != signature:
            raise UsageError(f"the parameters of {signature.name} have changed. Open the repository again.")
        built = build_eager_examples(context, context.related(operator), [], all_columns=False)
        libraries = [*acl_libraries(context.compiler), AclnnBuild(OperatorBuild(context, operator)).library]
        pairs = list(zip(signature.parameters, arguments, strict=True))
        arrays = [(p, each) for p, value in pairs if p.holds_tensors for each in members_of(value)]
        written = [index for index, (parameter, _) in enumerate(arrays) if parameter.role != "input"]
        request = list(map(str, libraries)), signature.name, [_encoded(*pair) for pair in pairs], written
        with (
            tempfile.TemporaryDirectory(prefix="opsrepo-aclnn-") as folder,
            built.kernels.serving(device_environment(context, built.packages)) as environment,
        ):
            file, journal_file = Path(folder, "call"), Path(folder, "journal")
            file.write_bytes(pickle.dumps(request))
            journal_file.touch()
            variables = {**environment, **self._environment, JOURNAL_VARIABLE: str(journal_file)}
            command = [sys.executable, "-I", "-S", aclnn_program.__file__, str(file)]
            with tied(command, env=variables, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
                complaints, status = decode_text(process.communicate()[1]).strip(), process.returncode
            journal, results = Journal.read(journal_file), None if status else pickle.loads(file.read_bytes())
        raise_findings(journal.findings)
        if status == aclnn_program.REFUSED:
            raise Refused(complaints)
        if results is None:
            raise OpsrepoError(f"{signature.name} ended its program with status {status}.\n{complaints}".strip())
        for index, data in zip(written, results, strict=True):
            array = arrays[index][1]
            array[...] = as_strided(np.frombuffer(data, array.dtype), array.shape, array.strides)
        return journal


def _encoded(parameter: AclnnParameter, value: Any) -> tuple[str, Any]:
    kind = parameter.kind
    if kind == "aclDataType":
        return "c_int", dtype_of(value).code
    if value is None or not kind.startswith(("aclTensor", "aclScalar")):
        return kind, value.encode() if isinstance(value, str) else value
    members = [_tensor(each, parameter) if parameter.holds_tensors else _scalar(each) for each in members_of(value)]
    return kind, members if kind.endswith("List") else members[0]


def _scalar(value: Any) -> tuple[bytes, int]:
    return np.asarray(value).tobytes(), dtype_of(np.asarray(value).dtype).code


def _tensor(array: Array, parameter: AclnnParameter) -> dict[str, Any]:
    strides = [stride // array.itemsize for stride in array.strides]
    count = reach_of(array.shape, strides)
    return {
        "shape": array.shape,
        "strides": strides,
        "dtype": dtype_of(array.dtype).code,
        "layout": FORMAT_CODES[_FORMATS_BY_RANK.get(array.ndim, "ND")],
        "stored": array.shape if array.flags.c_contiguous else [count],
        "size": count * array.itemsize,
        # An output starts unwritten, so that the device can tell if it stays so.
        "data": None if parameter.role == "output" else as_strided(array, [count], [array.itemsize]).tobytes(),
    }
