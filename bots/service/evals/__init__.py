"""Stored runs and the `eval` command, the same for chat and the terminal. Nothing here sends or prints."""
