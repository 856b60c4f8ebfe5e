"""One adapter for each way to declare nodes. Versions, defaults and spellings end here."""
