"""The toolkit's public names and headers that opsrepo lacks, by what they are for.

A name here counts only once a compiler has missed it, so one that has since been supplied does no harm.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Area:
    """Each field but the title holds regular expressions, with spaces between them."""

    title: str
    names: str = ""
    """The toolkit's for certain, with or without their namespace."""
    families: str = ""
    """Tell the area of a name or a header that is otherwise known to be the toolkit's."""
    on_host: bool = False
    """Whether host code sees `names`. If not, it may have them for things of its own."""
    only_on: str = ""
    """The SoC on which `names` are emulated. The others lack them."""


AREAS = (
    Area(
        "the tensor API",
        r"""Te MakeTensor MakeMemPtr MakeCopy MakeMmad Make(Pattern|Frame)Layout CopyAtom MmadAtom MmadOperation
        MmadTrait(Default)? CopyGM2L1 CopyL12(L0A|L0B|L0ScaleA|L0ScaleB|FB|BT) CopyL0C2(GM|UB) ViewEngine Cosize
        Coshape GetLayoutPattern""",
        r"\S*tensor_api/\S+",
    ),
    Area(
        "a part of the cube unit",
        r"""Mmad(Mx|BitModeParams) LoadData(Unzip|3DParamsV1|2DMxParams) Load[23]DBitModeParam SetFMatrixBitModeParams
        LoadUnzipIndex LoadImageToLocal(Params)? SetFixPipe(Addr|ClipRelu) DataCopyL1ToUB BroadCastVecToMM
        SetAippFunctions Aipp\w*(Params|Format) MatmulTypeWithScale MatmulWithScalePolicy REGIST_CUBE_OBJ_REMOTE Gemm
        (Get)?GemmTiling Conv[23]D Conv2d(Params|Tilling) GetConv2dTiling Conv3[dD](Bp(Filter|Input))?Tiling(Base)?
        Conv3DBackprop(Filter|Input) Conv3d(Tiling)?Api Conv(Backprop)?Api ConvFormat""",
        r"(Mmad|LoadData|Load3D|Fixpipe|Conv[23][dD]|Gemm)\w* (?!aclnn)\S*[Mm]atmul\S* \S*/conv(_backprop)?/\S+",
        on_host=True,
    ),
    Area(
        "ascend950's register-level programming",
        r"MicroAPI Reg RegTensor MaskReg __VEC_SCOPE__ __simd_\w+__",
        r"\S*(reg_compute|micro_api)/\S+",
    ),
    Area("ascend950's ATVOSS schedules", r"(Elementwise|Broadcast|Reduce)Sch(16B|WithScalar)?"),
    Area(
        "the insides of ATVOSS",
        r"Broadcast(Base|OneDim|N?[lL]astTranspose)TilingData(Advance)? Broadcast(Base|Nddma|Ub|OneDim)\w*Sch",
        r"ReduceSchAux\w* \S*atvoss/\S+",
        on_host=True,
    ),
    Area(
        "the parts of SIMT programming",
        r"""Simt __simt_\w+__ __launch_bounds__ __maxnreg__ LAUNCH_BOUND asc_vf_call threadIdx gridDim warpSize
        cooperative_groups asc_syncthreads\w* asc_threadfence\w* asc_shfl\w* asc_ballot asc_activemask""",
        only_on="ascend950",
    ),
    Area("a part of SIMT programming", r"__(float|half)22hif82_rh(_sat)?", r"\S*simt_api/\S+"),
    Area("groups of cube cores", "CubeResGroupHandle CreateCubeResGroup", r"\S*cube_group/\S+"),
    Area(
        "the basic APIs of later chips",
        r"""Subs Divs Ands Ors Mull Neg Prelu AbsSub ExpSub MulsCast Truncate (De)?Interleave
        (Exp|Ln|Div|Sqrt|Rsqrt|Reciprocal)(Algo|Config) NdDma(Config|Dci|LoopInfo|Params) (Set|Reset)LoopModePara
        LoopModeParams Atomic(Add|Max|Min|Cas|Exch) Mutex(ID)? (Alloc|Release)MutexID NumericLimits ResetCtrlSpr
        GetRuntimeUBSize VECTOR_REG_WIDTH""",
        only_on="ascend950",
    ),
    Area(
        "the high-level APIs of later chips",
        r"""(Bitwise(And|Not|Or|Xor)|Logical(Ands?|Not|Ors?|Xor))(Config)?
        (Clamp|Fma|Hypot|IsFinite|IsInf|IsNan|Rint|SinCos)(Config)?
        Where Philox(Random|Key|Counter|RandomParams) AntiQuantize Dequantize Quantize(Config|Params|Policy)?
        Ascend(De)?Quant(Policy|Param) AscendDeQuantConfig""",
        only_on="ascend950",
    ),
    Area(
        "communication between devices",
        r"Hccl Hccl(Handle|CMDType|ReduceOp|DataType|Server\w+) [GS]etHcclContext HCCL_GROUP_ID_0 Mc2CcTilingConfig",
        r"Hccl\w* \S*(hccl|hcomm)\S*",
    ),
    Area("run-time compilation", families=r"aclrtc\w* ACL_RTC\w* \S*acl_rt_compile\.h"),
    Area("AI CPU kernels that a program launches", "__aicpu__ DataStoreBarrier", r"\S*aicpu_api\S*"),
    Area(
        "framework plugins",
        r"domi REGISTER_CUSTOM_(OP|PASS) REG_AUTO_MAPPING_OP EagerExecuteOp EagerOpExecutionContext BaseCustomOp",
        r"graph/custom_op\.h register/register(_custom_pass)?\.h \S*(onnx|tensorflow|caffe)\S* parser/\S+",
        on_host=True,
    ),
    Area("super kernels", "SK_BIND"),
)

OTHER_KERNEL_NAMES = r"""VectorPadding [GS]etScalarCacheMode
    (Get|Clear)Spr GetSsbufBaseAddr MarkStamp TRACE_(START|STOP) ASC_CPU_LOG_\w+"""

RESERVED_NAMES = r"""aclrtc?[A-Z]\w+ acl(mdl|op|prof|tdt|blas|dvpp|grph|sys)[A-Z]\w+ acl(Init|Finalize)\w+ asc_[a-z]\w+
    acl(Create|Destroy|Get|Set)[A-Z]\w+ ACL_(ERROR|RT|RTC|MEM|MEMCPY|FORMAT|STREAM|EVENT|MODEL|DEV|OPT)_(?!\w*CHECK)\w+
    rts?(Get|Set|Ctx|Device|Stream|Event|Kernel|Launch|Mem|Function|Binary|Model|Notify|Register)\w+
    rts?(Malloc|Free)\w*"""
"""Prefixes that only the toolkit uses. Not aclnn, which every operator does."""

NAMESPACES = r"(AscendC|matmul|matmul_tiling|platform_ascendc|gert|fe|domi)(::\w+)* ge(::(?!op\b)\w+)*"
"""With their classes. ge::op holds each operator's own prototype."""

HEADERS = r"""(\S+/)?(adv|basic|c|simt|tensor|aicpu|micro)_api/\S+ aicpu_api\.h (acl|hccl|exe_graph|ge|atvoss)/\S+
    (graph|register|opdev|aclnn/opdev|aclnn_kernels)/\S+ utils/(debug|std|base|context|log)/(asc|sys|context)_\S+
    (lib|tiling)/(activation|conv\w*|filter|hccl|index|math|matmul|matrix|normalization|pad|quantization|reduce|sort)/\S+
    (\S+/)?kernel_(operator|struct)_\w+\.h parser/(onnx|tensorflow|caffe)_parser\.h
    (proto/(onnx|tensorflow|caffe)|onnx/proto)/\S+ op_common/\S+ runtime/rt\w*\.h platform/platform_\w+\.h"""


def is_among(name: str, patterns: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns.split())
