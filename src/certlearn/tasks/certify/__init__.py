"""`certify`: claims about a model that was made elsewhere."""
