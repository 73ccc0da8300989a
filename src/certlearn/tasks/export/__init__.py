"""A model as SQL or Python that predicts as it does, on every row, without this package."""
