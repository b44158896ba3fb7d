"""Readers of reports. The code under test wrote these, so any bytes at all may come."""
