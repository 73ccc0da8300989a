"""Trees: the exact search, and look-ahead for depths that it cannot reach."""
