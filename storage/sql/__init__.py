"""Running queries and taking locks, alike on SQLite and PostgreSQL."""
