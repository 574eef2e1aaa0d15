"""The emulated toolkit that users' own builds see through ASCEND_HOME_PATH."""
