"""The Word Options dialog: template, paper size, line numbers and the details under the title."""

import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.files.form_dialog import Form, FormDialog, checkbox_for, combo_box_for, line_edit_for
from engine.formats.options import DETAILS, OPTIONS, Details, ExportOptions, Layout, Paper


class WordDialog(FormDialog):
    """The dialog for the Word options. Once it is accepted, `options` holds the user's choices."""

    def __init__(self, parent: QWidget, options: ExportOptions) -> None:
        super().__init__(parent, "Word Options", "&OK")
        self.options, details = options, options.details or Details()
        self.template = line_edit_for(
            OPTIONS["template"], str(options.template or ""), "None: Stet’s own look"
        )
        self.paper = combo_box_for(OPTIONS["paper"], "")
        self.line_numbers = checkbox_for(OPTIONS["line_numbers"], options.line_numbers)
        if options.layout is Layout.TABLE or options.quotes:
            self.line_numbers.setText(f"{self.line_numbers.text()} (Word shows none in a table)")
        self.has_details = checkbox_for(OPTIONS["details"], options.details is not None)
        self._details = {
            name: line_edit_for(option, getattr(details, name)) for name, option in DETAILS.items()
        }
        self.date, self.place, self.participants = self._details.values()
        self.participants.setPlaceholderText("The speakers")
        form = Form()
        form.add_path_row(OPTIONS["template"].label, self.template, self._browse_for_template)
        form.addRow(OPTIONS["paper"].label, self.paper)
        form.addRow("Include", self.line_numbers)
        form.addRow("", self.has_details)
        for name, field in self._details.items():
            form.addRow(DETAILS[name].label, field)
            field.setEnabled(self.has_details.isChecked())
            self.has_details.toggled.connect(field.setEnabled)
        self.lay_out(form)
        self._list_paper_sizes()
        self.paper.setCurrentIndex(max(self.paper.findData(options.paper and options.paper.value), 0))
        self.template.textChanged.connect(self._list_paper_sizes)

    def on_confirm(self) -> None:
        from engine.formats.writers.word_template import open_template

        typed, paper = self.template.text().strip(), self.paper.currentData()
        template = Path(os.path.expanduser(typed)).absolute() if typed else None  # noqa: PTH111
        if template:
            open_template(template)
        details = Details(**{name: field.text().strip() for name, field in self._details.items()})
        self.options = replace(
            self.options,
            template=template,
            paper=Paper(paper) if paper else None,
            line_numbers=self.line_numbers.isChecked(),
            details=details if self.has_details.isChecked() else None,
        )
        self.accept()

    def _list_paper_sizes(self) -> None:
        papers = {str(paper): name for paper, name in OPTIONS["paper"].choices.items()}
        if self.template.text().strip():
            papers = {"": "As in the template", **papers}
        if len(papers) != self.paper.count():
            self.paper.clear()
            for value, name in papers.items():
                self.paper.addItem(name, value)

    def _browse_for_template(self) -> None:
        kinds = "Word files (*.docx *.dotx)"
        if name := QFileDialog.getOpenFileName(self, "Template", self.template.text(), kinds)[0]:
            self.template.setText(name)
