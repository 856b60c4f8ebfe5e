"""Turns proposals into text edits, verifies them, and writes them."""
