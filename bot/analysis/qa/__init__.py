"""The test harness: what to run, how to read it, and what it shows about a change."""
