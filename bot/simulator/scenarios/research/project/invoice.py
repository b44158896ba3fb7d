"""Invoices. Every amount is a whole number of cents."""


def total(lines):
    """The sum of (unit price, quantity) pairs."""
    return sum(price * quantity for price, quantity in lines)


def display(cents):
    return f"${cents // 100}.{cents % 100:02}"
