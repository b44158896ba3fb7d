import sqlite3

from records import Conflict, Invalid, Product


def add_product(database, name, cents):
    if not isinstance(name, str) or not name.strip():
        raise Invalid("A product needs a name.")
    if type(cents) is not int or not 0 <= cents < 10**12:
        raise Invalid("A price is a whole number of cents.")
    product = Product(name.strip(), cents)
    try:
        with database:
            database.execute("INSERT INTO products VALUES (?, ?)", (product.name, product.cents))
    except sqlite3.IntegrityError:
        raise Conflict("That product is already in the catalogue.") from None
    return product


def list_products(database):
    rows = database.execute("SELECT name, cents FROM products ORDER BY name")
    return [Product(*row) for row in rows]
