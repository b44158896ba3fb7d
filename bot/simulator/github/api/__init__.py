"""The part of GitHub's REST and GraphQL APIs that the App calls."""
