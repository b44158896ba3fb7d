"""The database: inbox, runs and spend."""
