from html import escape
from pathlib import Path

NAVIGATION = {"/products": "Products"}
STYLE = Path(__file__).with_name("style.css").read_text()


def page(title, content):
    """`content` is HTML."""
    links = "".join(f'<a href="{path}">{name}</a>' for path, name in NAVIGATION.items())
    return (
        f'<!doctype html><html lang="en"><title>{escape(title)}</title><style>{STYLE}</style>'
        f"<nav>{links}</nav><main><h1>{escape(title)}</h1>{content}</main></html>"
    )


def table(caption, headings, rows, numeric=()):
    """Cells are plain text. `numeric` holds the headings of numeric columns."""
    kinds = [' class="numeric"' if heading in numeric else "" for heading in headings]

    def line(tag, cells):
        pairs = zip(kinds, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{escape(text)}</{tag}>' for kind, text in pairs)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{line('th', headings)}{body}</table>"
