"""One module a file format. Each gives named columns of cells, in pieces."""
