"""`verify`: check a saved certificate against its table."""
