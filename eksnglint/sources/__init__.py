"""One adapter for each way to declare nodes, hiding its versions, defaults and key names."""
