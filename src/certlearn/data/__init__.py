"""From a file or frame to typed columns. A table passes through these steps in order.

1. `read/` opens the source as a `RawTable`: named columns of cells, in `Piece`s.
2. `infer/` takes a `Survey` of every piece, which gives a `Converter` for each column.
3. `stream` converts the pieces to a `Dataset`, or to `StreamedRows` if they are too many to hold.

`reading` has the entry points that run the steps, and `cells/` says what a single cell means.
`profiles` records how a model's columns looked, so that later tables are read alike.
"""
