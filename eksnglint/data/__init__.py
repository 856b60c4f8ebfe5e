"""Platform facts: JSON tables, each with its source and date, and a typed reader for each."""
