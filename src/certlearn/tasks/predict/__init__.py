"""`predict`: apply a saved model to a table."""
