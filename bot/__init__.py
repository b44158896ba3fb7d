"""Gatecrew: agents that build, review and fix pull requests, through gates."""
