"""The pages: what Gatecrew is doing, what it waits for and what it has cost."""
