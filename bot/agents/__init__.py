"""The one agent loop, its roles and their tools."""
