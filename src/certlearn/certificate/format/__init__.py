"""The saved file: one module a version, frozen once released, and reading and writing them."""
