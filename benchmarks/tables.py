"""Markdown tables, printed a row at a time so that an interrupted run leaves its figures."""


def _spell(cell: object) -> str:
    if isinstance(cell, float) and abs(cell) < 100:
        return f"{cell:#.3g}".rstrip(".") if cell else "0"
    return f"{cell:,.0f}" if isinstance(cell, int | float) else str(cell)


def ratio(theirs: float, ours: float) -> str:
    return f"{_spell(theirs / ours)}×" if ours else ""


class Table:
    def __init__(self, caption: str, *header: str) -> None:
        self._width = len(header)
        print(f"\n{caption}\n")
        self.row(*header)
        print("|---" * self._width + "|")

    def row(self, *cells: object) -> None:
        padded = [*map(_spell, cells), *[""] * (self._width - len(cells))]
        print("|", " | ".join(padded), "|", flush=True)
