"""Strips the markup from Markdown transcripts, so that their lines can be read as plain text."""

import re
from collections.abc import Sequence

_FENCE = re.compile(r"\s*+```\w{0,12} *+[\r\n]+")
_TITLE = re.compile(r"# +(\S.*)")
_HEADING = re.compile(r"#{1,6} +(\S.*)")
_KEY = re.compile(r"([a-z][\w-]{0,40}) ?[:=](.*)")
_LINKED_TIME = re.compile(r"\[(\[?)([\d:.]{4,12})\]?\]\([^()\s]*+\)")
_ANCHOR = re.compile(r"\{#[\w:-]{1,40}\}$")
_BOLD_NAME = re.compile(
    r"(?:\d{1,7}\\?\. )?(?:\\?\[[\d:.]{1,16}\\?\] )?\*\*[^*\s].{0,120}?(?::\*\*|\*\*:|\*\* +\S*\d:\d\d)"
)
_PICTURE = re.compile(r"^!\[[^\[\]]{0,200}\]\([^()]*+\) *")
"""Matches the profile picture that Teams puts before each name."""
_BOLD_LABEL = re.compile(r"(?:[^*]{0,30} )?\*\*([^*\s].{0,120}?)(?::\*\*|\*\*:)")
_BOLD = re.compile(r"(?<!\\)\*\*(?=\S)(.{1,200}?)(?<!\\)\*\*")
_INLINE = re.compile(
    r"`[^`]{1,200}`|(?<![\w\\*])([*_])(?P<italic>[^*_\s][^*_]{0,2000}?)(?<![\s\\])\1(?![\w*])"
    r"|(?<![\\!])\[(?P<link>[^\[\]]{1,200})\]\((?:https?:|[#/])[^()\s]{0,2000}\)"
)
"""Matches italics, links and code spans. Code spans are matched so that their contents are left alone."""
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_STAMP = re.compile(r"\[[\d:]{4,12}\] ")
_ITALIC_STAMP = re.compile(r"\*(\[[\d:]{4,12}\])\*")
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~^$#]")


def strip_code_fence(text: str) -> str:
    """Removes the ``` fence around text that was copied from a chat window."""
    opening = _FENCE.match(text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def split_front_matter(lines: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """Splits off YAML or TOML front matter. Returns its title, if any, and the lines below it."""
    fence = lines[0].strip()
    if fence not in ("---", "+++") or len(lines) < 3 or not _KEY.match(lines[1]):
        return None, lines
    end = next((at for at, line in enumerate(lines[1:500], 1) if line.strip() in (fence, "...")), None)
    if end is None:
        return None, lines
    titles = (
        key[2].strip(" \"'") for line in lines[1:end] if (key := _KEY.match(line)) and key[1] == "title"
    )
    return next(titles, None), lines[end + 1 :]


def strip_markup(lines: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """Returns the title and the remaining lines without markup.

    Lines that aren't clearly Markdown are unchanged.
    """
    bare = [_PICTURE.sub("", line) for line in lines]
    filled = [line for line in bare if line.strip()]
    title = _TITLE.fullmatch(filled[0].strip()) if len(filled) > 1 else None
    if title and title[1][0].islower() and bare[bare.index(filled[0]) + 1].strip():
        title = None  # A line like "# of people ..." is speech and not a title.
    named = sum(bool(_BOLD_NAME.match(line)) for line in filled)
    if not (
        title or named > 1 or (filled and _BOLD_NAME.match(filled[0])) or has_only_escaped_markup(filled)
    ):
        return None, lines
    body = bare[bare.index(filled[0]) + 1 :] if title else bare
    return _strip_line_markup(title[1]) if title else None, [
        _strip_line_markup(line) for line in _join_stamped_paragraphs(body)
    ]


def _join_stamped_paragraphs(lines: Sequence[str]) -> list[str]:
    """Joins each paragraph that opens with an italic timestamp to the turn above it."""
    found: list[str] = []
    for line in lines:
        if (stamp := _ITALIC_STAMP.match(line)) and found[-1:] == [""]:
            found[-1] = stamp[1] + line[stamp.end() :]
        else:
            found.append(line)
    return found


def has_only_escaped_markup(lines: Sequence[str]) -> bool:
    """Whether the lines have backslash escapes but no other markup.

    Stet's Markdown export looks like that if the transcript has no speakers.
    """
    # Ignore escaped quotation marks, because JSON and some CSV files have them too.
    if not any("\\" in line.replace('\\"', "") for line in lines):
        return False
    return not any(_SPECIAL.search(_STAMP.sub("", _ESCAPE.sub("", line), count=1)) for line in lines)


def heading_texts(lines: Sequence[str]) -> set[str]:
    return {_strip_line_markup(line) for line in lines if line.startswith("#") and _HEADING.fullmatch(line)}


def bold_names(lines: Sequence[str]) -> set[str]:
    """Returns the bold labels, as in "**Ana:** Hello". These are always taken for speakers."""
    return {_strip_line_markup(match[1]) for line in lines if (match := _BOLD_LABEL.match(line))}


def _strip_line_markup(line: str) -> str:
    line = _LINKED_TIME.sub(r"[\2]", line.strip(" "))
    if heading := _HEADING.fullmatch(line):
        line = _ANCHOR.sub("", heading[1]).rstrip()
    line = _BOLD.sub(r"\1", line.removeprefix("> "))
    return _ESCAPE.sub(r"\1", _INLINE.sub(lambda match: match["italic"] or match["link"] or match[0], line))
