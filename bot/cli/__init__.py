"""Reads the environment and wires the rest together."""
