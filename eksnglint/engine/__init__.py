"""Runs the stages in order over each job, and gathers the results."""
