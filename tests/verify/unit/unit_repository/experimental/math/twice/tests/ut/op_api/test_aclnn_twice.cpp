TEST(Api, NotRun) {}
