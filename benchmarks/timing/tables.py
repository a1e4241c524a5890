"""Markdown tables, printed a row at a time."""


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(figure(cell) if isinstance(cell, int | float) else cell for cell in cells), "|", flush=True)


def figure(number):
    """To about three digits."""
    return f"{number:,.{0 if isinstance(number, int) or number >= 100 else 1 if number >= 10 else 2}f}"
