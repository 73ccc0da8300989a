"""Trees that should predict well, at depths beyond the exact search."""
