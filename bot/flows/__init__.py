"""Gather, decide, publish: each flow once, for GitHub and the terminal."""
