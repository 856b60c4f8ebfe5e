"""Questions about the cluster around the nodes, answered from the table of resources."""
