"""Writes a whole draft assignment on an instructor's data."""
