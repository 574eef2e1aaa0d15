# Each SoC takes the tiling in the folder at the same place in the second list.
add_all_modules_sources(OPTYPE soft_sign ACLNNTYPE aclnn COMPUTE_UNIT ascend910b ascend950 TILING_DIR arch22 arch35)
