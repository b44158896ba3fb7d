"""What the harness measures for itself."""
