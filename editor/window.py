"""The main window, which creates the editor's components and connects their signals."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from editor.audio.aligning import AlignTask
from editor.audio.finding_speakers import FindSpeakersTask
from editor.audio.listening import ListenTask
from editor.audio.playback import Playback
from editor.audio.player import Player
from editor.audio.recordings import Recordings
from editor.audio.transcribing import TranscribeTask
from editor.files import pseudonym_switch
from editor.files.files import Files
from editor.files.recent import Bookmarks
from editor.names.deciding import UserPseudonyms
from editor.names.panel import NamesPanel
from editor.names.preview import ExportPreview
from editor.page.appearance import caret_label, text_size_commands, theme_commands
from editor.page.beside import OriginalSidePage
from editor.page.editable import EditablePage
from editor.page.editing import editing_commands, fill_context_menu
from editor.quotes.clips import save_clip_as
from editor.quotes.quoting import QuoteCommands
from editor.restore.chooser import EngineChooser
from editor.restore.engines import Engines
from editor.restore.marks_by import MarksByChoice
from editor.restore.restoring import RestoreRunner
from editor.review.actions import ExtraAnswerGuard, TypedAnswers, review_commands
from editor.review.layer import ReviewLayer
from editor.review.next_step import NextStepHighlighter
from editor.review.panel import ReviewPanel, preset_commands
from editor.review.pending import PendingCounts, ScrollTicks
from editor.review.queue import ReviewQueue
from editor.review.reviewer import Reviewer
from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import run_dialog, show_error
from editor.shell.error_reporter import ErrorReporter
from editor.shell.jobs import Scheduler
from editor.shell.key_sheet import help_commands
from editor.shell.models_dialog import ModelManager
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.settings_dialog import SettingsDialog
from editor.shell.status import StatusBar
from editor.shell.theme import Theme
from editor.shell.toolbar import ToolBar
from editor.shell.welcome import Welcome
from editor.shell.widgets import dropped_files
from editor.shell.workspace import Workspace
from editor.speakers.labelling import SpeakerEditor
from editor.speakers.panel import SpeakersPanel
from editor.study.studies import Studies
from editor.words.capitals import Capitals
from editor.words.comments import CommentsPanel
from editor.words.corrections import Corrections
from editor.words.find_bar import FindBar
from editor.words.glossary import Glossary, Replacements
from editor.words.glossary_panel import GlossaryPanel
from editor.words.headings import HeadingEditor
from editor.words.language import LanguageChooser, LanguageTracker
from editor.words.misspellings import Misspellings
from editor.words.quotation import quotation_commands
from engine.errors import StetError
from engine.restore.request import Request
from engine.storage.settings import Setting
from engine.transcript.languages import languages_of

SIZE = QSize(1180, 800)
"""The window's size on the first run, unless the screen is smaller."""
_GEOMETRY = Setting("window.geometry", "")


class MainWindow(QMainWindow):
    closing = Signal()
    """Emitted when the window closes, after the user has had the chance to save or cancel."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.theme = Theme(self, settings)
        self.session = Session(self, lambda: settings.preset.features)
        self.scheduler = Scheduler(self)
        self.jobs = self.scheduler.models
        self.text = EditablePage(self.session, self.theme)
        self.commands = Commands(self, self.menuBar(), settings, self.theme, lambda: self.session.is_open)
        self.workspace = Workspace(self.text, self.commands, settings)
        self.notices = Notices(self.workspace, self.text, self.theme)
        self._add_window_commands()
        self._set_up_files()
        self._set_up_restore()
        self._set_up_audio()
        self._set_up_review()
        self._set_up_text_tools()
        self._set_up_names_panel()
        self._set_up_view_commands()
        self._set_up_studies()
        self.closing.connect(self.scheduler.close)
        self.error_reporter = ErrorReporter(self, self._recover_from_error)
        self.welcome = Welcome(self.commands, self.files.recent.links)
        self.workspace.set_welcome(self.welcome)
        self.toolbar = ToolBar(self.commands, self.theme, self.engine_chooser.button)
        self.addToolBar(self.toolbar)
        NextStepHighlighter(self.toolbar, self.session, self.jobs, self.reviewer.queue, self._pending)
        self.setAcceptDrops(True)
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.92))
        self.restoreGeometry(QByteArray.fromBase64(settings[_GEOMETRY].encode()))

    def start(self, transcripts: Sequence[Path] = (), audio: Path | None = None) -> None:
        """Open the files that were named on the command line. Call this once the window is on screen."""
        if fault := self.settings.fault:
            # Unreadable settings are treated as having pseudonyms on, to be safe. Write that value to the
            # settings file that replaces them, so that pseudonyms stay on.
            with suppress(StetError):
                pseudonym_switch.switch_pseudonyms(
                    self.settings, pseudonym_switch.pseudonyms_are_on(self.settings)
                )
                self.settings.reload()
        self.files.open_paths(transcripts)
        if audio is not None and self.session.is_open:
            self.recordings.open(audio)
        elif audio is not None:
            self.files.open_paths([audio])
        self.misspellings.load_dictionaries()
        self.engines.warm_up()
        if not (self.files.offer_recovery() or transcripts or audio):
            self.studies.reopen_unfinished_study()
        if fault:
            show_error(self, str(fault), "Stet is using its default settings. Look over the export options.")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_files(event.mimeData()) or (event.mimeData().hasText() and not self.session.is_open):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.files.open_mime_data(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.text.composition.finish()
        if not self.files.confirm_close():
            event.ignore()
            return
        self.settings.remember(_GEOMETRY, bytes(self.saveGeometry().toBase64().data()).decode())
        self.workspace.remember_layout()
        self.bookmarks.remember_position()
        self.closing.emit()

    def _add_window_commands(self) -> None:
        commands, jobs = self.commands, self.jobs
        anytime = partial(Command, needs_transcript=False)
        while_busy = partial(anytime, enabled=lambda: jobs.visible_job is not None)
        commands.add(
            while_busy("job.cancel", "&Cancel Running Job", jobs.cancel, "Ctrl+.", "Review", 6),
            anytime("view.escape", "Back to the Text", self._handle_escape, "Esc"),
            anytime("view.notice", "Go to Not&ice", self.notices.focus_first_button, "Alt+Shift+N", "View"),
            anytime("file.settings", "Settin&gs…", self._show_settings, "Ctrl+,", "File", 8, "settings"),
            anytime("file.quit", "&Quit", self.close, "Ctrl+Q", "File", 10),
        )
        self.status = StatusBar(self.scheduler, commands["job.cancel"])
        self.caret_label = caret_label(self.text)
        self.status.addPermanentWidget(self.caret_label)
        self.setStatusBar(self.status)
        self.setCentralWidget(self.workspace)
        commands.about_to_run.connect(self.text.composition.finish)
        self.session.replaced.connect(lambda: self.workspace.show_transcript(self.session.is_open))
        self.session.replaced.connect(self.notices.clear)
        self.session.updated.connect(commands.refresh)
        self.notices.focus_released.connect(self.text.setFocus)
        self.text.copyAvailable.connect(commands.refresh)
        jobs.changed.connect(commands.refresh)
        jobs.failed.connect(partial(show_error, self))
        # Deliver these signals later, through the event loop. A message that is shown at once could be lost,
        # because opening a transcript clears the notices, and a closing dialog takes its children along.
        reports, queued = self.settings.reports, Qt.ConnectionType.QueuedConnection
        reports.failed.connect(self._show_error_dialog, queued)
        reports.warned.connect(self.notices.post_requested, queued)
        self.session.replaced.connect(self.settings.forget_shown_notices)

    def _show_settings(self) -> None:
        threshold = self.reviewer.queue.make_threshold_box()
        dialog = SettingsDialog(self, self.commands, self.marks_by.verdict, threshold)
        self.engines.description_changed.connect(dialog.describe_engine)
        self.engines.emit_description()
        dialog.models_dialog_requested.connect(partial(self.model_manager.show_dialog, dialog))
        run_dialog(dialog)

    def _show_error_dialog(self, text: str, detail: str) -> None:
        show_error(self, text, detail)

    def _set_up_files(self) -> None:
        self.files = Files(
            self,
            self.session,
            self.commands,
            self.settings,
            self.status,
            self.notices,
            self.scheduler.autosave,
        )
        self.bookmarks = Bookmarks(self.text, self.settings)
        self.commands.add(*editing_commands(self.text, self.files.open_mime_data, self.status.say))
        self.commands.add(*quotation_commands(self.text, self.settings, self.status.say))
        self.commands.add(
            *QuoteCommands(self.text, self.settings, self.status, self.files.dialog_folder).commands()
        )
        self.closing.connect(self.files.autosave.close)
        self.session.updated.connect(self._update_window_title)
        self.session.files_changed.connect(self._update_window_title)
        self._update_window_title()

    def _set_up_restore(self) -> None:
        self.engines = Engines(self, self.settings, self.jobs, self.notices, self._languages_in_use)
        self.model_manager = ModelManager(self, self.scheduler, self.notices, self.engines.unload)
        self.glossary = Glossary(self, self.settings)
        self.replacements = Replacements(self, self.session, self.settings, self.status.say)
        self.restoring = RestoreRunner(
            self.text,
            self.jobs,
            self.engines,
            self.commands,
            self.notices,
            self.status.say,
            self._restore_request,
            lambda: self._pending.count_checks_now(),
        )
        self.commands.add(*self.restoring.commands(), self.replacements.command())
        self.engine_chooser = EngineChooser(self.engines, self.commands, self.theme)
        self.marks_by = MarksByChoice(self.session, self.status.say)
        self.commands.add(*self.marks_by.commands())
        self.restoring.verdict_reached.connect(self.marks_by.set_verdict)

    def _languages_in_use(self) -> Sequence[str]:
        return languages_of(self.session.document.transcript).used

    def _restore_request(self) -> Request:
        return Request(glossary=self.glossary.terms, replacements=self.replacements.read())

    def _set_up_review(self) -> None:
        queue = ReviewQueue(self, self.settings)
        self.reviewer = Reviewer(self.session, self.text, queue)
        self._pending = pending = PendingCounts(self.session, queue)
        layer = ReviewLayer(self.text, self.reviewer, pending, self.settings)
        self.commands.add(layer.command(), *review_commands(self.reviewer, pending, self.session, self.text))
        ExtraAnswerGuard(self.text, self.reviewer, self.commands)
        TypedAnswers(self.text, self.reviewer)
        self.commands.add(*preset_commands(self.session, self.settings))
        pending.counted.connect(self.commands.refresh)
        self.review_panel = ReviewPanel(self.session, self.reviewer, pending, self.commands, self.theme)
        self.review_panel.feature_hovered.connect(layer.emphasise_feature)
        self.scroll_ticks = ScrollTicks(self.text, queue, pending)
        self.workspace.pages.addWidget(self.scroll_ticks)
        self.workspace.add_panel("Review", self.review_panel, "Alt+Shift+R")
        self.commands.add(
            Command("review.start", "Review", self._start_review, enabled=self._can_start_review)
        )
        self.reviewer.stepped.connect(self._show_review_tab_for_check)
        self.reviewer.current_changed.connect(self.commands.refresh)
        self.reviewer.stepped.connect(self.playback.on_review_step)
        self.reviewer.status_message.connect(self.status.say)
        self.jobs.changed.connect(self._show_job_on_review_card)
        self.notices.covered_height_changed.connect(self._keep_caret_above_notice)

    def _keep_caret_above_notice(self, covered: int) -> None:
        self.text.set_covered_height(covered)
        if self.reviewer.current:
            self.text.scroll_caret_above_notice()

    def _show_job_on_review_card(self) -> None:
        job, is_under_way = (
            self.jobs.visible_job,
            self.restoring.is_running or not self.session.has_been_restored,
        )
        self.review_panel.card.set_activity(job.label if job and is_under_way else "")

    def _can_start_review(self) -> bool:
        """Whether Restore has run, or the text has pending suggestions or checks from elsewhere."""
        tally = self.session.document.tally
        return self.session.has_been_restored or tally.any_pending or tally.checks > 0

    def _start_review(self) -> None:
        self.commands["view.review"].trigger()
        self.text.setFocus()
        self.reviewer.step()

    def _show_review_tab_for_check(self) -> None:
        """Switch to the Review tab if the review has moved to a check, so that its answers are visible."""
        if self.reviewer.current and self.reviewer.current.check:
            self.workspace.switch_to_tab_of(self.review_panel)

    def _set_up_text_tools(self) -> None:
        """Create Find, capitals, headings, language, spelling, speakers, the glossary and comments."""
        text, commands, say = self.text, self.commands, self.status.say
        self.find_bar = FindBar(text, commands, say)
        self.workspace.above_page.addWidget(self.find_bar)
        capitals = Capitals(text, self.jobs, lambda: self.engines.pipeline(self.engines.effective_name), say)
        commands.add(capitals.command(), HeadingEditor(text).command)
        self.languages = LanguageTracker(self.session, self.scheduler.language)
        self.language_chooser = LanguageChooser(self.languages, commands, say)
        self.status.addPermanentWidget(self.language_chooser.button)
        for changed in (self.languages.changed, self.engines.changed):
            changed.connect(
                lambda: self.review_panel.disable_unsupported_features(
                    self.engines.unsupported_features(self.languages.used)
                )
            )
        self.misspellings = Misspellings(text, self.languages, self.glossary, self.jobs, self.settings, say)
        commands.add(*self.misspellings.commands())
        labelling = SpeakerEditor(text, commands, say, self.reviewer.answer_speaker_check)
        self.reviewer.speaker_choice_needed.connect(commands["speaker.change"].trigger)
        self.restoring.finished.connect(partial(labelling.offer_to_capitalise_names, self.notices))
        self.speakers_panel = SpeakersPanel(text, labelling, commands, self.playback.play_voice_sample)
        self.glossary_panel = GlossaryPanel(text, self.glossary, commands, self.jobs, say)
        Corrections(text, self.glossary, self.notices, say)
        self.comments_panel = CommentsPanel(text, commands)
        self.workspace.add_panel("Speakers", self.speakers_panel, "Alt+Shift+S")
        self.workspace.add_panel("Glossary", self.glossary_panel, "Alt+Shift+G")
        self.workspace.add_panel("Comments", self.comments_panel, "Alt+Shift+C")
        text.menu_opening.connect(partial(fill_context_menu, commands))

    def _set_up_names_panel(self) -> None:
        self.pseudonym_list = pseudonym_list = UserPseudonyms(self, self.settings)
        self.preview = ExportPreview(self.text, pseudonym_list, self.jobs)
        self.workspace.add_page_on_left(self.preview)
        self.commands.add(self.preview.command())
        self.names_panel = NamesPanel(
            self.text, pseudonym_list, self.languages, self.commands, self.jobs, self.status.say
        )
        self.workspace.add_panel("Names", self.names_panel, "Alt+Shift+P")
        self.files.names_panel_requested.connect(self.commands["view.names"].trigger)

    def _set_up_studies(self) -> None:
        parts = self.commands, self.settings, self.engines, self.scheduler, self.status, self.notices
        self.studies = studies = Studies(self, self.text, self.files, *parts, self.playback.play_from)
        self.workspace.outer_row.insertWidget(0, studies.panel)
        self.session.replaced.connect(
            lambda: studies.panel.set_process_button_primary(not self.session.is_open)
        )
        opened = studies.opened
        for changed in (opened.switched, opened.scan_finished):
            changed.connect(self.glossary.check_for_file_change)
        opened.switched.connect(self.pseudonym_list.changed)
        opened.switched.connect(lambda: self.welcome.set_in_study(opened.study is not None))
        self.recordings.attached.connect(studies.search.play_pending_hit)
        self.closing.connect(opened.stop_polling)

    def _set_up_view_commands(self) -> None:
        self.original = OriginalSidePage(self.text)
        self.workspace.add_page_on_left(self.original)
        self.commands.add(
            self.original.command(),
            *text_size_commands(
                self.text, self.settings, self.original.match_text_size, self.preview.match_text_size
            ),
            *theme_commands(self.theme),
            *help_commands(self, self.commands),
        )

    def _set_up_audio(self) -> None:
        text, commands, say = self.text, self.commands, self.status.say
        self.player = Player(self)
        clip = partial(save_clip_as, self, self.session, self.status, self.files.dialog_folder)
        self.playback = Playback(
            text, self.player, commands, self.settings, say, lambda: self.reviewer.current, clip
        )
        self.recordings = Recordings(
            text,
            self.player,
            commands,
            self.notices,
            say,
            self.files.dialog_folder,
            self.scheduler,
            self.settings,
        )
        task = self, self.session, self.jobs, self.notices, self.settings, lambda: self.glossary.terms
        restore = self.restoring.restore
        aligning = AlignTask(*task, commands["restore.all"].trigger)
        finding = FindSpeakersTask(*task, lambda: commands["view.speakers"].trigger(), say)
        transcribing = TranscribeTask(*task, say, self.files.confirm_close, finding.find, restore)
        listening = ListenTask(*task, restore)
        self.restoring.finished.connect(listening.offer_to_listen)
        commands.add(*self.playback.commands())
        commands.add(*self.recordings.commands(aligning, transcribing, finding, listening))
        self.files.recording_chosen.connect(self.recordings.open_chosen_recording)
        self.recordings.new_transcript_requested.connect(self.files.start_transcript_for_recording)
        self.recordings.bar_created.connect(self.workspace.below_page.addWidget)
        self.closing.connect(self.recordings.release_recording)

    def _update_window_title(self) -> None:
        # Qt replaces "[*]" in a title with its marker for unsaved changes. Doubling escapes a literal "[*]".
        name = self.session.work.name.replace("[*]", "[*][*]")
        title = f"{name}[*] – Stet" if self.session.is_open else "Stet[*]"
        if title != self.windowTitle():
            self.setWindowTitle(title)
        self.setWindowModified(self.session.work.is_modified)

    def _handle_escape(self) -> None:
        """Handle Esc: leave the side panel, or else end the review, close Find or dismiss the notice."""
        if self.workspace.side.isAncestorOf(self.focusWidget() or self):
            self.text.setFocus()
        elif self.text.hasFocus() and (self.reviewer.current is not None or self.reviewer.reached_end):
            self.reviewer.clear_current()
        elif self.reviewer.retyped_stop:
            self.reviewer.end_retyping()
        elif self.find_bar.isVisible():
            self.find_bar.close_bar()
        else:
            self.notices.dismiss_current()
            self.text.setFocus()

    def _recover_from_error(self) -> None:
        """After an unexpected exception, write the recovery copy and redraw the page from the document."""
        self.files.autosave.flush()
        self.text.reload()
