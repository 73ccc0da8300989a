"""Claims, the ladder of design and counted rows, and the saved format."""
