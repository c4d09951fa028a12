"""From a file's bytes to a table, whatever its format."""
