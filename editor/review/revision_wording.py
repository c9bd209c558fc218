"""The texts that describe a speaker, heading, split, join or title that someone changed in Word."""

from engine.transcript.checks import Revised, Revision


def describe_revision(revision: Revision) -> str:
    if revision.subject is Revised.TITLE:
        return "A new title"
    if revision.subject is Revised.NAME:
        return "A new name throughout"
    if revision.joint:
        return "Joined to the turn above"
    if revision.old != revision.new:
        return "Another speaker"
    if revision.old_headings != revision.new_headings:
        return "A changed heading" if revision.old_headings else "A new heading"
    return "A new turn begins here"


def revision_outcomes(revision: Revision) -> tuple[str, str]:
    """Return two short texts: the result of accepting the revision, and the result of rejecting it."""
    pairs = []
    if revision.old_headings != revision.new_headings:
        pairs.append((_heading_texts(revision.new_headings), _heading_texts(revision.old_headings)))
    if revision.old != revision.new:
        nothing = "No title" if revision.subject is Revised.TITLE else "No speaker"
        pairs.append((revision.new or nothing, revision.old or nothing))
    if revision.joint:
        pairs.append(("One turn", "Two turns"))
    new, old = zip(*pairs or [("Two turns", "One turn")], strict=True)
    return " · ".join(new), " · ".join(old)


def _heading_texts(headings: tuple[tuple[str, int], ...]) -> str:
    return " · ".join(text for text, _ in headings) or "No heading"
