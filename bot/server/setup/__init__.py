"""The first run: creating the App, installing it, and a first label."""
