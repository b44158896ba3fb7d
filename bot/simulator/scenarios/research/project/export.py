"""The file that the accountants import each month."""

import invoice


def rows(invoices):
    yield "number,amount"
    for number, lines in invoices.items():
        yield f"{number},{invoice.total(lines) / 100:.2f}"
