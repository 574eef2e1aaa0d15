add_subdirectory(support)
