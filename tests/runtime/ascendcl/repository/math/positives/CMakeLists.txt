add_all_modules_sources(OPTYPE positives ACLNNTYPE aclnn)
