"""Formats tables as plain text or Markdown.

The first row is the heading. The first `labels` columns are aligned left, and the others right.
"""

import re
from collections.abc import Sequence

Rows = Sequence[Sequence[str]]

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~]")


def plain_table(rows: Rows, labels: int = 1) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if column < labels else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def markdown_table(rows: Rows, labels: int = 1) -> str:
    heading, *body = ([escape_markdown(cell) for cell in row] for row in rows)
    rule = ["---" if column < labels else "---:" for column in range(len(heading))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *body))


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
