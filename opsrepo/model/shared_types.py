"""The enums and structs that host code and kernels both name. One header defines them, so a source may hold both."""

from collections.abc import Iterator
from typing import NamedTuple


class Field(NamedTuple):
    type: str
    name: str
    default: str = ""


def _fields(text: str) -> Iterator[Field]:
    """From words such as `name`, `float:name` and `bool:name=true`. The usual type is uint32_t."""
    for word in text.split():
        declaration, _, default = word.partition("=")
        type_, _, name = declaration.rpartition(":")
        yield Field(type_ or "uint32_t", name, default)


def _structs(**texts: str) -> dict[str, tuple[Field, ...]]:
    return {name: tuple(_fields(text)) for name, text in texts.items()}


def _of(type_: str, names: str) -> str:
    return " ".join(f"{type_}:{name}" for name in names.split())


_PERIODIC = "POLYNOMIAL_APPROXIMATION RADIAN_REDUCTION"

SHARED_ENUMS = {
    "DataFormat": ("uint8_t", "ND NZ NCHW NC1HWC0 NHWC NCDHW NDC1HWC0 FRACTAL_Z_3D"),
    "ReducePattern": (
        "uint32_t",
        "AR RA R ARA ARAR ARARA ARARAR ARARARA ARARARAR ARARARARA RAR RARA RARAR RARARA RARARAR RARARARA",
    ),
    "SinAlgo": ("uint8_t", _PERIODIC),
    "CosAlgo": ("uint8_t", _PERIODIC),
    "SortType": ("uint8_t", "RADIX_SORT MERGE_SORT"),
    "TopKMode": ("uint8_t", "TOPK_NORMAL TOPK_NSMALL"),
    "TopKAlgo": ("uint8_t", "RADIX_SELECT MERGE_SORT"),
    "TopKOrder": ("uint8_t", "UNSET LARGEST SMALLEST"),
}
"""The underlying type of each, and its enumerators, from 0."""

SHARED_CONFIGS = _structs(
    SinConfig="SinAlgo:algo",
    CosConfig="CosAlgo:algo",
    SortConfig="SortType:type bool:isDescend bool:hasSrcIndex bool:hasDstIndex",
    TopKConfig="TopKAlgo:algo=TopKAlgo::MERGE_SORT TopKOrder:order bool:sorted=true",
    TransDataConfig="DataFormat:srcFormat DataFormat:dstFormat",
)

DEFAULT_CONFIGS = {
    "SinConfig": "defaultSinConfig",
    "CosConfig": "defaultCosConfig",
    "SortConfig": "DEFAULT_SORT_CONFIG",
    "TopKConfig": "defaultTopKConfig",
}

_SOFTMAX = """srcM srcK srcSize outMaxM outMaxK outMaxSize splitM splitK splitSize reduceM reduceK reduceSize rangeM
    tailM tailSplitSize tailReduceSize"""
_ROWS = "bLength sLength hLength originalHLength"
_TOTALS = "inputXSize meanVarSize numberOfTmpBuf"
_COPIES = "tmpBufSize oneTmpSize firstTmpStartPos secondTmpStartPos thirdTmpStartPos"
_ROUNDS = f"""varianceTmpTensorPos varianceTmpTensorSize {_COPIES} loopRound inputRoundSize inputTailSize inputTailPos
    meanVarRoundSize meanVarTailSize meanVarTailPos"""
_MOMENTS = f"{_TOTALS} meanTmpTensorPos meanTmpTensorSize {_ROUNDS} bshCurLength bsCurLength"
_GRADIENT_PARTS = "tmpTensorBSH pdVarTensor pdMeanTensor x1Tensor x2Tensor x3Tensor tmpTensor tmpTensor1 tmpTensor2"
_STRIPS = "tmpBuffer1BlockNum tmpBuffer1RowNum tmpBuffer2Offset widthTiling widthFractal widthFractalTail"
_MERGES = """mrgSortRepeat kAlignFourBytes kAlignTwoBytes maskOffset maskVreducev2FourBytes maskVreducev2TwoBytes
    mrgSortSrc1offset mrgSortSrc2offset mrgSortSrc3offset mrgSortTwoQueueSrc1Offset mrgFourQueueTailPara1
    mrgFourQueueTailPara2 srcIndexOffset"""

TILING_STRUCTS = _structs(
    SoftMaxTiling=_SOFTMAX,
    LogSoftMaxTiling=_SOFTMAX,
    LayerNormTiling=f"{_ROWS} {_MOMENTS} float:lastDimValueBack",
    LayerNormSeparateTiling=f"""aLength rLength halfAddRepeatTimes rHeadLength float:k2Rec float:k2RRec {_TOTALS}
        {_ROUNDS} arCurLength aCurLength float:rValueBack""",
    LayerNormGradTiling=f"""stackBufferSize {_ROWS} oneCalSize nohCalSize loopNum tailSize nohTailSize
        {" ".join(f"{part}Pos {part}Size" for part in _GRADIENT_PARTS.split())}
        lastDimValueBack lastDimValueBackMulTwo""",
    LayerNormGradBetaTiling=f"""stackBufferSize {_ROWS} bshLength bsLength oneCalSize numberOfTmpBuf loopRound
        inputTailSize inputTailPos bsTailSize bshCurLength bsCurLength gammaTempTensorPos betaTempTensorPos
        inputDyTmpTensorPos resForGammaTmpTensorPos reserved""",
    RmsNormTiling=f"""{_ROWS} float:reciprocalOfHLength mainBshLength mainBsLength mainBsLengthAlign loopRound
        inputTailPos tailBshLength tailBsLength""",
    DeepNormTiling=f"{_ROWS} {_MOMENTS} float:lastDimValueBack",
    BatchNormTiling=f"""originalBLength meanVarSize meanTmpTensorPos varianceTmpTensorPos {_COPIES} loopRound
        inputTailSize inputTailPos meanVarTailSize meanVarTailPos bshCurLength shCurLength float:firstDimValueBack
        castHalfRepStride shCurLengthBlockNum castHalfOutRepStride""",
    GroupNormTiling=f"""n c hw g d hwAlignSize dhwAlignSize {_MOMENTS} float:factor bool:smallShape
        uint8_t:opsrepoPadding0 uint16_t:opsrepoPadding1""",
    PadTiling=f"""srcHeight srcWidth srcOriWidth widthWithoutLastBlock blocksPerRow heightTiling heightFractal
        heightFractalTail mainLoopOffset tailBlockOffset {_STRIPS} widthFractalTailAlingned brcbTiling brcbFractal
        brcbFractalTail maxRepeatTimes brcbTilingRepeatTimes brcbTilingRepeatTimesTail brcbFractalTailRepeatTimes
        brcbFractalTailRepeatTimesTail reserved""",
    UnPadTiling=f"srcHeight srcWidth {_STRIPS}",
    ConfusionTransposeTiling=" ".join(f"param{number}" for number in range(18)),
    TopkTiling=f"""{_of("int32_t", "tmpLocalSize allDataSize innerDataSize")} sortRepeat {_of("int32_t", _MERGES)}
        copyUbToUbBlockCount int32_t:topkMrgSrc1MaskSizeOffset int32_t:topkNSmallSrcIndexOffset vreduceValMask0
        vreduceValMask1 vreduceIdxMask0 vreduceIdxMask1
        {" ".join(f"uint16_t:vreducehalfValMask{number}" for number in range(8))}""",
)
"""The toolkit's fields, in its order. Each size is a multiple of 8 bytes, to which the host aligns nested structs."""

FIRST_TILING_STRUCTS = _structs(
    **dict.fromkeys(("LayerNormTiling", "LayerNormGradTiling", "LayerNormGradBetaTiling"), _ROWS),
    **dict.fromkeys(("RmsNormTiling", "DeepNormTiling"), _ROWS),
    **dict.fromkeys(("PadTiling", "UnPadTiling"), "srcHeight srcWidth"),
    LayerNormSeparateTiling="aLength rLength",
    BatchNormTiling="originalBLength meanVarSize",
    GroupNormTiling="n c hw g",
    ConfusionTransposeTiling="param0 param1 param2 param3",
    TopkTiling="allDataSize sortRepeat",
)
"""Those that were shorter in the first release. The tiling libraries of its --jit packages still write them so."""
FIRST_TILINGS_MACRO = "OPSREPO_FIRST_TILINGS"
