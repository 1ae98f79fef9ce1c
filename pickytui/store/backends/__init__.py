"""SQLite and PostgreSQL, and the few things in which they differ."""
