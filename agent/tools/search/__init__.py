"""Web search, through one of several services."""
