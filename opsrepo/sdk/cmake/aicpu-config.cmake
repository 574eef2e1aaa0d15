message(FATAL_ERROR "opsrepo does not emulate the AICPU language, whose kernels are launched with <<<>>>. Write an AI CPU operator.")
