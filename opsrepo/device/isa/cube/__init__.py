"""The cube unit: its loads, its products and the Fixpipe. docs/reference/cube.md describes them."""
