"""Rounder numbers and fewer conditions for a finished model."""
