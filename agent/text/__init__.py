"""Mullover's own words: their two languages, escaping, costs and token counts."""
