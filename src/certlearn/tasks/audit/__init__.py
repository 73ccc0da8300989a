"""`audit`: watch the bounds hold, or fail, where the truth is known."""
