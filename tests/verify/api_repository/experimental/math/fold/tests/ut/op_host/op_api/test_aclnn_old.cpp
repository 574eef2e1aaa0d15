TEST(Old, IsInNoBuild) { FAIL(); }
