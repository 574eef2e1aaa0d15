"""The C API's headers, and those of its functions that are not emulated."""

import itertools

HEADERS = """asc_simd utils_intf utils/enum utils/union atomic/atomic cache_ctrl/cache_ctrl cube_compute/cube_compute
    cube_datamove/cube_datamove misc/misc scalar_compute/scalar_compute sync/sync sys_var/sys_var
    vector_compute/vector_compute vector_datamove/vector_datamove reg_compute/reg_convert reg_compute/reg_load
    reg_compute/reg_store reg_compute/reg_vector"""


def _names(patterns: str) -> list[str]:
    """`a{,_b}` is asc_a and asc_a_b."""
    names = []
    for pattern in patterns.split():
        pieces = [piece.split(",") for piece in pattern.replace("}", "{").split("{")]
        names += ["asc_" + "".join(choice) for choice in itertools.product(*pieces)]
    return names


CUBE = _names(
    """mmad{,_s4,_sparse}{,_sync} set_mmad_direction_{m,n} enable_hf32{,_trans} set_fp32_mode
    set_l0c2gm_{config,lrelu_alpha} get_l0c2gm_{relu,unitflag,prequant} set_l0c_copy_{prequant,params}
    set_l13d_{rpt,fmatrix,fmatrix_b,size,padding} fill_{l0a,l0b,l1}{,_sync} load_image_to_cbuf{,_sync}
    copy_gm2{l0a,l0b,l1,l1_nd2nz}{,_sync} copy_gm2l1_pad{1,2,3,4,5,6,7,8}{,_sync} copy_l0c2{gm,l1}{,_sync}
    copy_l12{fb,bt,gm,l0a,l0b,l0c,l0a_trans,l0b_trans,l0b_sparse}{,_sync}"""
)
"""A call of one of these that fits no form of ours fails by name."""

UNDOCUMENTED = _names("squeeze get_{status,overflow_status,ar_spr,smmu_tag_version,phy_stack_base,sys_virtual_base}")
"""What these give on the Atlas A2 is not documented well enough, or depends on state that the device does not keep."""

_ROUNDED, _SAT, _TWO, _FOUR = "_{rd,rn,rna,ru,rz}", "{,_sat}", "{,_v2}", "{,_v2,_v3,_v4}"
REGISTER_CASTS = _names(
    f"""{{int322float,int162half}}{_ROUNDED}
    bfloat162{{e1m2x2,e2m1x2}}{_ROUNDED}{_FOUR} {{bfloat162half,float2int32,half2int16}}{_ROUNDED}{_SAT}
    {{bfloat162float,half2float,hif82half,int322int64,uint162uint32}}{_TWO} int162{{float,int32,uint32}}{_TWO}
    int82{{half,int16}}{_TWO} uint82{{half,uint16}}{_TWO} float2{{bfloat16,half,int16,int64}}{_ROUNDED}{_SAT}{_TWO}
    {{bfloat162int32,half2int8,half2uint8}}{_ROUNDED}{_SAT}{_TWO} float2half_ro{_SAT}{_TWO}
    {{e1m2x2,e2m1x2}}2bfloat16{_FOUR} {{e4m3,e5m2,hif8}}2float{_FOUR} int4x22{{bfloat16,half,int16}}{_FOUR}
    {{int82int32,uint82uint32}}{_FOUR} float2{{e4m3_rn,e5m2_rn,hif8_rh,hif8_rna}}{_SAT}{_FOUR} half2bfloat16{_ROUNDED}
    half2hif8_{{rh,rna}}{_SAT}{_TWO} {{half2int32,int642float}}{_ROUNDED}{_TWO} half2int4x2{_ROUNDED}{_SAT}{_FOUR}
    {{,u}}int162uint8{_SAT}{_TWO} {{,u}}int322{{,u}}int16{_SAT}{_TWO} int642int32{_SAT}{_TWO}
    {{,u}}int322uint8{_SAT}{_FOUR}"""
)
OF_ASCEND950 = REGISTER_CASTS + _names(
    """abs_sub addc subc arange{,_descend} ceil floor rint round trunc exp_sub{,_v2} ln madd mull muls{,_v2} neg prelu
    xor duplicate_scalar shift{left,right}_scalar {,de}intlv{,_b8,_b16,_b32} pack{,_v2} unpack_{lower,upper} scatter
    squeeze_{v2,with_status} unsqueeze reduce_{max,min,sum}{,_datablock} {cumulative,frequency}_histogram_bin{0,1}
    {create_iter_reg,create_mask,update_addr_reg,update_mask}_b{8,16,32} get_mask_spr_b{16,32} clear_ar_spr
    get_{squeeze_status,vf_len} load store store_dev loadunalign{,_postupdate,_pre} storeunalign{,_post}{,_postupdate}
    loadalign{,_deintlv,_downsample,_upsample,_unpack4}{,_postupdate} loadalign_unpack{,_postupdate}{,_v2}
    loadalign_brc{,_postupdate}{,_v2,_v3} loadalign_brc_{datablock,elem,elem2datablock}{,_postupdate}
    storealign{,_1st,_pack_quarter}{,_postupdate} storealign_pack{,_postupdate}{,_v2} storealign_intlv
    atomic_{add,sub,and,or,xor,cas,exch,inc,dec,max,min} set_store_atomic_config_v2 dci lock unlock mem_bar
    sync_intra_{arrive,wait} ndim_copy_{dci,gm2ub} set_ndim_{pad_count,pad_value} set_ndim_loop{0,1,2,3,4}_stride
    set_{gm2ub,ub2gm,gm2l1}_{loop_size,loop1_stride,loop2_stride} set_{gm2ub,gm2l1}_pad set_gm2l1_nz_para
    copy_{gm2l1_align,gm2l1_dn2nz,l0c2ub,l12ub,ub2l1}{,_sync} copy_l12l0{a,b}_{mx,transpose}{,_sync} mmad_mx{,_sync}
    enable_{fp8,hif8} set_l0c2gm_{channel_para,nz2nd,quant_post,relu_alpha} set_l12l0_padding_val set_l3d_rpt_b"""
)

REGISTER_TYPES = """vector_bool vector_half vector_float vector_bfloat16_t vector_hifloat8_t vector_fp8_e4m3fn_t
    vector_fp8_e5m2_t vector_fp8_e8m0_t vector_fp4x2_e1m2_t vector_fp4x2_e2m1_t vector_int4x2_t vector_int8_t
    vector_uint8_t vector_int16_t vector_uint16_t vector_int32_t vector_uint32_t vector_int64_t vector_uint64_t
    vector_load_unalign vector_store_unalign addr_reg iter_reg"""
