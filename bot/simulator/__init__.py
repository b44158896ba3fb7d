"""Stand-ins for GitHub and the Messages API, for the demo and the tests."""
