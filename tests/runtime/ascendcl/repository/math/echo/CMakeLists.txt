add_all_modules_sources(OPTYPE echo ACLNNTYPE aclnn DEPENDENCIES positives)
