"""`fit`: a table in, a readable model and its certificate out."""
