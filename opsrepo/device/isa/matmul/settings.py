"""What a Matmul's template arguments and its tiling tell the device, and which of that is emulated."""

from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np

import opsrepo.device.isa.positions  # noqa: F401
from opsrepo.device.declarations import INTERNAL, enum, struct
from opsrepo.device.findings import Fault
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space
from opsrepo.device.values import HIFLOAT8, INT4
from opsrepo.model.cube_tiling import CUBE_TILING_FIELDS
from opsrepo.model.dtype import DTYPE_BY_CODE
from opsrepo.model.soc import Soc

TILING_FIELDS = CUBE_TILING_FIELDS.split()
Tiling = SimpleNamespace
"""Has the fields of TCubeTiling."""

enum("MatmulFormat", "ND NZ ZN ZZ NN ND_ALIGN SCALAR VECTOR COLUMN_MAJOR", namespace=INTERNAL)
enum("MatmulLayout", "NONE BSNGD SBNGD BNGS1S2 NORMAL", namespace=INTERNAL)
enum("MatmulBatchMode", "NONE BATCH_LESS_THAN_L1 BATCH_LARGE_THAN_L1 SINGLE_LARGE_THAN_L1", namespace=INTERNAL)
enum("MatmulBatchOutput", "SINGLE_BATCH MULTI_BATCH DYNAMIC", namespace=INTERNAL)
enum("MatmulRole", "A B bias quantTensor index", namespace=INTERNAL)
enum(
    "MatmulPolicyKind",
    """MatmulPolicy TrianUpperMatmulPolicy TrianLowerMatmulPolicy NBuffer33MatmulPolicy SplitMMatmulPolicy
    SplitNMatmulPolicy OWN""",
    namespace=INTERNAL,
)
for _name, _fields in {
    "MatmulOperand": """AscendC::TPosition position; MatmulFormat format; uint64_t dtype; bool transposable;
        MatmulLayout layout; bool isShared; bool isSparse; bool isFromUb""",
    "MatmulOptions": """bool doMultiDataLoad; bool doSpecialMDL; bool intrinsicsCheck; bool isNBatch;
        MatmulBatchMode batchMode;
        bool isBiasBatch; bool enableSetBias; bool enableSetTail; bool enableQuantVector; bool enableGetTensorC;
        bool enableSetOrgShape; bool enableInit; uint32_t iterateMode; bool intraBlockPartSum; int32_t iterateOrder;
        bool isOuterProduct; bool isPartialOutput; bool enableMixDualMaster; bool isEnableChannelSplit; bool enableRelu;
        bool decompresses; uint32_t sharedCO1Bytes; uint32_t baseMN; bool enableEnd; bool doNorm; bool doBasicBlock;
        bool doSpecialBasicBlock; bool doIBShareNorm; uint32_t basicM; uint32_t basicN; uint32_t basicK;
        uint32_t singleCoreM; uint32_t singleCoreN; uint32_t singleCoreK; bool isA2B2Shared; bool enableSetDefineData;
        MatmulBatchOutput bmmOutMode""",
    "MatmulSettings": """bool isClient; MatmulOperand a; MatmulOperand b; MatmulOperand c; MatmulOperand bias;
        MatmulPolicyKind policy; bool copiesA; bool copiesB; bool copiesC; MatmulOptions options""",
    "MatmulWriting": "bool sync; uint32_t atomic; bool sequential; bool willWait",
    "MatmulBatches": "uint32_t a; uint32_t b; uint32_t strideA; uint32_t strideB; bool partialSum",
}.items():
    struct(_name, _fields, constructors=[], namespace=INTERNAL)

ORDER_BY_TILING = 2
"""IterateOrder::UNDEF."""
_FLOATS = "float32 float16 bfloat16"
_BYTE_FLOATS = "float8_e4m3fn float8_e5m2"


class Operand(NamedTuple):
    """One MatmulType."""

    name: str
    space: Space
    format: str
    dtype: np.dtype[Any]
    transposable: bool
    layout: str
    is_shared: bool
    is_sparse: bool
    comes_from_ub: bool

    def bytes_of(self, count: int) -> int:
        return bytes_of(count, self.dtype)


def bytes_of(count: int, dtype: np.dtype[Any]) -> int:
    return -(-count // 2) if dtype == INT4 else count * dtype.itemsize


def _operand(name: str, told: SimpleNamespace) -> Operand:
    code = told.dtype >> 8 & 0xFF
    spelling = DTYPE_BY_CODE[code].name if code in DTYPE_BY_CODE else "this type"
    try:
        dtype = HIFLOAT8 if spelling == "hifloat8" else np.dtype(spelling)
    except TypeError:
        lacking(f"{name} of {spelling}")
    space = Space.GM if told.position in ("GM", "CO2") else SPACE_OF_POSITION[told.position]
    # Nothing rearranges an input that is in L1 already, so it is read as NZ whatever its type says.
    layout = "NZ" if name in "AB" and space is Space.L1 and told.format in ("ND", "ND_ALIGN") else told.format
    return Operand(
        name, space, layout, dtype, told.transposable, told.layout, told.isShared, told.isSparse, told.isFromUb
    )


def lacking(what: str) -> NoReturn:
    raise Fault("unsupported", f"opsrepo's Matmul does not have {what}")


class Settings:
    def __init__(self, told: SimpleNamespace, soc: Soc) -> None:
        self.soc = soc
        self.is_950 = soc.isa == "ascend950"
        self.is_client: bool = told.isClient
        self.a, self.b, self.c = (_operand(name, getattr(told, name.lower())) for name in "ABC")
        self.bias = _operand("bias", told.bias)
        self.policy: str = told.policy
        self.callbacks = {name for name in "ABC" if getattr(told, f"copies{name}")}
        self.options: SimpleNamespace = told.options
        """The fields of MatmulConfig that can change a result."""
        self.is_batched = self.a.layout != "NONE"
        self.batches_fit_l1: bool = self.options.batchMode == "BATCH_LESS_THAN_L1"
        self.has_basic_blocks: bool = self.options.doBasicBlock or self.options.doSpecialBasicBlock
        self.is_paired = self.a.is_shared and self.b.is_shared
        """Then a block's vector cores ask for one product together."""
        self.splits_results = self.is_950 and self.c.space is Space.UB and (self.is_paired or "Split" in self.policy)
        """Then each vector core gets half of each tile."""
        self._check_options()
        self._check_operands()
        self._check_combination()

    def _check_options(self) -> None:
        options = self.options
        refused = {
            "a policy of the kernel's own": self.policy == "OWN",
            "intraBlockPartSum": options.intraBlockPartSum,
            "decompMode": options.decompresses,
            "callbacks for batches": self.callbacks and self.is_batched,
        }
        for what, is_asked_for in refused.items():
            if is_asked_for:
                lacking(what)
        later = {
            "isCO1Shared": options.sharedCO1Bytes,
            "enableRelu": options.enableRelu,
            self.policy: "Split" in self.policy,
        }
        for what, is_asked_for in later.items():
            if is_asked_for and not self.is_950:
                raise Fault("unsupported", f"the Matmul of {self.soc.name} does not have {what}")

    def _check_operands(self) -> None:
        later = " COLUMN_MAJOR" * self.is_950
        inputs = f"{_FLOATS} int8 {_BYTE_FLOATS + ' hifloat8' if self.is_950 else 'int4'}"
        for operand, formats in ((self.a, "ND NZ VECTOR SCALAR"), (self.b, "ND NZ"), (self.c, "ND NZ ND_ALIGN")):
            # On the way in, an aligned matrix is read as any other.
            self._require(operand, operand.format, f"{formats}{later} ND_ALIGN")
        for operand in (self.a, self.b):
            self._require(operand, "hifloat8" if operand.dtype == HIFLOAT8 else operand.dtype.name, inputs)
            if operand.space is not Space.GM and operand.format == "COLUMN_MAJOR":
                raise Fault("unsupported", f"Matmul's {operand.name} can be COLUMN_MAJOR only in global memory")
        if self.a.dtype != self.b.dtype and not {self.a.dtype.name, self.b.dtype.name} <= set(_BYTE_FLOATS.split()):
            raise Fault("unsupported", f"Matmul does not multiply {self.a.dtype} by {self.b.dtype} on {self.soc.name}")

    def _check_combination(self) -> None:
        """The toolkit refuses these when it compiles the kernel, or by an assertion."""
        options, a, c = self.options, self.a, self.c
        is_large = options.batchMode in ("BATCH_LARGE_THAN_L1", "SINGLE_LARGE_THAN_L1")
        breaches = {
            "batches need the Norm template": self.is_batched and not options.doNorm,
            f"{options.batchMode} needs LayoutMode::NORMAL for A, B and C": is_large
            and {a.layout, self.b.layout, c.layout} != {"NORMAL"},
            "SINGLE_LARGE_THAN_L1 needs isBiasBatch": options.batchMode == "SINGLE_LARGE_THAN_L1"
            and not options.isBiasBatch,
            "isEnableChannelSplit needs a C of float, in NZ and in global memory": options.isEnableChannelSplit
            and (c.dtype.name, c.format, c.space) != ("float32", "NZ", Space.GM),
            "the BasicBlock template needs matrices of half, bfloat16_t or float": options.doBasicBlock
            and (a.dtype.name not in _FLOATS.split() or a.format in ("VECTOR", "SCALAR")),
            "OUTER_PRODUCT with the MDL template needs an iterateOrder": options.isOuterProduct
            and options.doMultiDataLoad
            and options.iterateOrder == ORDER_BY_TILING,
        }
        for rule, is_broken in breaches.items():
            if is_broken:
                raise Fault("unsupported", f"this Matmul's config does not suit it: {rule}")

    def check_bias(self, sums: np.dtype[Any]) -> None:
        floats = _FLOATS if self.is_950 else "float32 float16"
        self._require(self.bias, self.bias.dtype.name, "int32" if sums.kind == "i" else floats)

    def _require(self, operand: Operand, given: str, allowed: str) -> None:
        if given not in allowed.split():
            message = f"Matmul's {operand.name} cannot be {given} on {self.soc.name}"
            raise Fault("unsupported", message, f"it can be {', '.join(dict.fromkeys(allowed.split()))}")
