"""The webhook endpoint and the durable jobs behind it."""
