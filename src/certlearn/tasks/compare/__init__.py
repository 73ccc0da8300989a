"""`compare`: rank several models that were scored on the same items."""
