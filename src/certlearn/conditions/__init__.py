"""A test on one column: its meaning, its spelling and its price in bits."""
