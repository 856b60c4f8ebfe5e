"""One reader for each type of resource that makes nodes."""
