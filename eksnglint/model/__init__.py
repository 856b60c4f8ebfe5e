"""The plain data that the stages hand to each other. It imports nothing else of ours."""
