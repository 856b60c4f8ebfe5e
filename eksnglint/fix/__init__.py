"""Turns proposals into text edits, and writes them."""
