"""Reads a JSON list of turns or words in an unknown layout, by treating its keys as a table's headings."""

from collections.abc import Iterator, Sequence

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.outcome import Reading, Role
from engine.formats.readers.tables import columns, rows
from engine.formats.readers.tables.columns import role_for_heading

Record = dict[str, object]


def parse(root: JsonNode, chosen: Sequence[Role] = ()) -> Reading | None:
    records = [
        row
        for item in max(_find_record_lists(root, depth=3), key=len, default=[])
        for row in _expand_nested_record(item)
    ]
    keys = list(dict.fromkeys(key for record in records[:200] for key in record))[: columns.WIDTH_LIMIT]
    table = [[_value_to_cell_text(record.get(key)) for key in keys] for record in records]
    if not any(map(any, table)):
        return None
    layout = columns.infer_layout([keys, *table], chosen, is_headed=True)
    return rows.read_table(layout, "a list in JSON") if layout.is_sure else None


def _find_record_lists(node: JsonNode, depth: int) -> Iterator[list[Record]]:
    yield _objects_in_list(node.value)
    for value in node.values if depth else ():
        yield from _find_record_lists(value, depth - 1)


def _objects_in_list(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _expand_nested_record(record: Record) -> list[Record]:
    """Replaces a record that has no text with its nested records: its words, or its best alternative."""
    if any(role_for_heading(key) is Role.SPEECH and isinstance(value, str) for key, value in record.items()):
        return [record]
    inner = _objects_in_list(record.get("alternatives"))[:1] or max(
        map(_objects_in_list, record.values()), key=len, default=[]
    )
    shared = dict(list(record.items())[: columns.WIDTH_LIMIT])
    return [shared | item for item in inner] or [record]


def _value_to_cell_text(value: object) -> str:
    """Converts a JSON value to a table cell. An object such as {"name": "Ana"} gives its name."""
    value = value.get("name") if isinstance(value, dict) else value
    return "" if isinstance(value, list | dict) else JsonNode(value).text.strip()
