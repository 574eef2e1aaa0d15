"""The cube unit: its loads, its products and the Fixpipe. docs/cube.md describes them."""
