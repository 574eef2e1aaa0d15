add_all_modules_sources()
