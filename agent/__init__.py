"""Reasoning and evaluation. Knows no chat platform, database or queue."""
