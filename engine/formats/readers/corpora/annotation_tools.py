"""Reads the XML files of the annotation tools ELAN and EXMARaLDA, which hold tiers of timed text."""

from collections.abc import Collection
from xml.etree.ElementTree import Element

from engine.formats.readers.corpora.tiers import Tier, read_tiers
from engine.formats.readers.parts.clock import Times, number_to_seconds
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.parts.timed_words import RawWord

_MAX_PARENT_LINKS = 16


def parse_elan(root: Element, chosen: Collection[str]) -> Reading | None:
    """Reads ELAN's .eaf files. An annotation spans two time slots, or takes its times from a parent.

    pympi is not used, because it reads only from a path and doesn't limit XML entities or nesting.
    """
    if root.tag != "ANNOTATION_DOCUMENT":
        return None
    slots = {
        slot.get("TIME_SLOT_ID"): number_to_seconds(slot.get("TIME_VALUE"), 1000)
        for slot in root.iter("TIME_SLOT")
    }
    annotations = {item.get("ANNOTATION_ID"): item for item in root.iterfind("TIER/ANNOTATION/*")}
    kinds = root.iterfind("LINGUISTIC_TYPE")
    coded = {kind.get("LINGUISTIC_TYPE_ID") for kind in kinds if kind.get("CONTROLLED_VOCABULARY_REF")}
    elements = {tier.get("TIER_ID", ""): tier for tier in root.iterfind("TIER")}

    def times_of_annotation(item: Element) -> Times:
        for _ in range(_MAX_PARENT_LINKS):
            if item.tag != "REF_ANNOTATION":
                break
            item = annotations.get(item.get("ANNOTATION_REF"), item)
        return slots.get(item.get("TIME_SLOT_REF1")), slots.get(item.get("TIME_SLOT_REF2"))

    def speaker_of_tier(tier: Element) -> str:
        """Returns the tier's speaker. A tier without one inherits the speaker of its parent tier."""
        for _ in range(_MAX_PARENT_LINKS):
            if tier.get("PARTICIPANT") or tier.get("PARENT_REF") not in elements:
                break
            tier = elements[tier.get("PARENT_REF", "")]
        return tier.get("PARTICIPANT", "")

    tiers = [
        Tier(
            name,
            [
                RawWord(item.findtext("ANNOTATION_VALUE") or "", *times_of_annotation(item))
                for item in tier.iterfind("ANNOTATION/*")
            ],
            speaker_of_tier(tier),
            tier.get("PARENT_REF"),
            is_coded=tier.get("LINGUISTIC_TYPE_REF") in coded,
        )
        for name, tier in elements.items()
    ]
    return read_tiers("ELAN", tiers, chosen)


def parse_exmaralda(root: Element, chosen: Collection[str]) -> Reading | None:
    """Reads EXMARaLDA's basic transcription, .exb: tiers of events on one timeline."""
    if root.tag != "basic-transcription":
        return None
    names = {item.get("id"): item.findtext("abbreviation") or "" for item in root.iter("speaker")}
    times: dict[str | None, float] = {}
    time = 0.0
    for point in root.iter("tli"):
        # A timeline point without a time is placed a millisecond after the previous point, to keep the order.
        given = number_to_seconds(point.get("time"))
        time = times[point.get("id")] = round(time + 0.001, 3) if given is None else given
    tiers = []
    for tier in root.iter("tier"):
        events = [
            RawWord(x.text or "", times.get(x.get("start")), times.get(x.get("end")))
            for x in tier.iter("event")
        ]
        speaker = names.get(tier.get("speaker"), "")
        name = tier.get("display-name") or f"{speaker} [{tier.get('category', '')}]"
        tiers.append(Tier(name, events, speaker, is_coded=tier.get("type") != "t"))
    return read_tiers("EXMARaLDA", tiers, chosen)
