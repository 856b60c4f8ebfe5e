"""Checks an object against the fields of its API."""
