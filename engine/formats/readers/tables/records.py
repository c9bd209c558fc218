"""JSON that lists turns or words under keys of its own, read as a table with those keys for headings."""

from collections.abc import Iterator, Sequence

from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.outcome import Reading, Role
from engine.formats.readers.tables import columns, rows
from engine.formats.readers.tables.columns import role_of

Record = dict[str, object]


def parse(root: Node, chosen: Sequence[Role] = ()) -> Reading | None:
    records = [row for item in max(_lists(root, depth=3), key=len, default=[]) for row in _flattened(item)]
    keys = list(dict.fromkeys(key for record in records[:200] for key in record))[: columns.WIDTH_LIMIT]
    table = [[_cell(record.get(key)) for key in keys] for record in records]
    if not any(map(any, table)):
        return None
    layout = columns.judge([keys, *table], chosen, is_headed=True)
    return rows.reading(layout, "a list in JSON") if layout.is_sure else None


def _lists(node: Node, depth: int) -> Iterator[list[Record]]:
    yield _records(node.value)
    for value in node.values if depth else ():
        yield from _lists(value, depth - 1)


def _records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _flattened(record: Record) -> list[Record]:
    """Expands a record with no speech of its own into its words, or its best alternative."""
    if any(role_of(key) is Role.SPEECH and isinstance(value, str) for key, value in record.items()):
        return [record]
    inner = _records(record.get("alternatives"))[:1] or max(
        map(_records, record.values()), key=len, default=[]
    )
    shared = dict(list(record.items())[: columns.WIDTH_LIMIT])
    return [shared | item for item in inner] or [record]


def _cell(value: object) -> str:
    """Converts a JSON value to a cell's text. An object, such as a speaker, gives its name."""
    value = value.get("name") if isinstance(value, dict) else value
    return "" if isinstance(value, list | dict) else Node(value).text.strip()
