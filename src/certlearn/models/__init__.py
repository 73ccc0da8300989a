"""Readable models: their conditions, forms, losses and codes."""
