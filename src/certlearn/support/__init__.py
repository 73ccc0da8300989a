"""Plumbing that every layer may use: errors, files, options and parallel work."""
