"""Compares two tables of resources, and says what happens to each group and cluster."""
