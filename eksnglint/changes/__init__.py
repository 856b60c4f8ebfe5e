"""Two tables of resources to what happens to each group and cluster."""
