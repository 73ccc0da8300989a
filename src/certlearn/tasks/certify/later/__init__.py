"""A saved model on later rows: whether they are new, what they refute, and what has shifted."""
