"""Finds what the given paths touch, and reads files."""
