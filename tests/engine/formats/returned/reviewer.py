"""Someone who edits an export as Word would record it, with Track Changes on or off."""

from copy import deepcopy
from itertools import count

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run


class Reviewer:
    def __init__(self, path, name="Dana Roy", *, tracks=True):
        self.path, self.name, self.tracks = path, name, tracks
        self.document, self._ids = docx.Document(path), count(9_000_000)

    def paragraphs(self, *styles):
        found = (Paragraph(item, self.document) for item in self.document.element.body.iter(qn("w:p")))
        return [item for item in found if item.style.name in (styles or ("Speech", "Compact Speech"))]

    def text(self, paragraph):
        return "".join(text for _, _, text in self._placed(paragraph))

    def speech_start(self, paragraph):
        """Where the speech begins, after the label of the compact layout."""
        labels = paragraph._p.xpath("w:r[w:rPr/w:rStyle[@w:val='SpeakerName']]")
        return self.text(paragraph).index(": ") + 2 if labels else 0

    def find(self, words, *styles):
        paragraph = next(item for item in self.paragraphs(*styles) if words in self.text(item))
        start = self.text(paragraph).index(words)
        return paragraph, start, start + len(words)

    def change(self, old, new, *styles):
        self.replace(*self.find(old, *styles), new)
        return self

    def replace(self, paragraph, start, end, new):
        runs = self._runs(paragraph, start, end)
        if new:
            run = paragraph.add_run(new)._r
            before = self._runs(paragraph, 0, end)
            anchor = before[-1] if before else paragraph._p.pPr
            (anchor if anchor.getparent() is paragraph._p else anchor.getparent()).addnext(run)
            if self.tracks:
                self._wrap(run, "w:ins")
        for run in runs:
            if self.tracks:
                self._wrap(run, "w:del")
                for node in run.findall(qn("w:t")):
                    node.tag = qn("w:delText")
            else:
                run.getparent().remove(run)

    def comment(self, words, text, *styles):
        paragraph, start, end = self.find(words, *styles)
        runs = [Run(run, paragraph) for run in self._runs(paragraph, start, end)]
        self.document.add_comment(runs, text, author=self.name)
        return self

    def delete_paragraph(self, paragraph):
        self.replace(paragraph, 0, len(self.text(paragraph)), "")
        if self.tracks:
            self._mark_end(paragraph, "w:del")
        else:
            paragraph._p.getparent().remove(paragraph._p)

    def add_paragraph(self, after, style, text):
        paragraph = self.document.add_paragraph(style=style)
        after._p.addnext(paragraph._p)
        self.replace(paragraph, 0, 0, text)
        if self.tracks:
            self._mark_end(paragraph, "w:ins")
        return paragraph

    def split(self, paragraph, offset):
        """Presses Enter before the text at `offset`. Returns the new paragraph, which has the text before."""
        first = paragraph.insert_paragraph_before(style=paragraph.style)
        last = self._runs(paragraph, 0, offset)[-1]
        for child in list(paragraph._p)[1:]:
            if child.tag == qn("w:ins") and last in child and child[-1] is not last:
                # One tracked insertion is cut in two.
                child.addnext(rest := self._change("w:ins"))
                rest.extend(list(last.itersiblings()))
            first._p.append(child)
            if child is last or last in child:
                break
        if self.tracks:
            self._mark_end(first, "w:ins")
        return first

    def save(self, path=None):
        self.document.core_properties.last_modified_by = self.name
        self.document.save(path or self.path)
        return path or self.path

    def _runs(self, paragraph, start, end):
        """The runs from `start` to `end` of the text, split at both."""
        for edge in (start, end):
            for run, offset, text in self._placed(paragraph):
                if offset < edge < offset + len(text):
                    run.addnext(rest := deepcopy(run))
                    run.text, rest.text = text[: edge - offset], text[edge - offset :]
        return [run for run, offset, text in self._placed(paragraph) if text and start <= offset < end]

    def _placed(self, paragraph):
        placed, offset = [], 0
        for run in paragraph._p.iter(qn("w:r")):
            text = "" if run.xpath("ancestor::w:del") else run.text
            placed.append((run, offset, text))
            offset += len(text)
        return placed

    def _change(self, tag):
        return OxmlElement(tag, {qn("w:id"): str(next(self._ids)), qn("w:author"): self.name})

    def _wrap(self, run, tag):
        run.addprevious(change := self._change(tag))
        change.append(run)

    def _mark_end(self, paragraph, tag):
        paragraph._p.get_or_add_pPr().append(properties := OxmlElement("w:rPr"))
        properties.append(self._change(tag))
