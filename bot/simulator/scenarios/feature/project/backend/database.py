import sqlite3

SCHEMA = """
CREATE TABLE IF NOT EXISTS products (name TEXT PRIMARY KEY, cents INTEGER NOT NULL);
"""


def connect(path=":memory:"):
    database = sqlite3.connect(path)
    database.executescript(SCHEMA)
    return database
