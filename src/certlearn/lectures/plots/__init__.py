"""The lectures' pictures."""
