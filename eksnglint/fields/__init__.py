"""The public fields of a group. `table` lists them, and the other modules hold their getters."""
