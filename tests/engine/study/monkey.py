"""A monkey that works on a study's folder, and checks the study's promises after every step.

    python -m tests.engine.study.monkey SEED STEPS

A step is a few changes by the user, a run that may meet a mishap, and then a run in peace. Locks and a full
disk are simulated, since tests may run as root. Kills are real. It forks and installs an audit hook, so it
needs a process of its own.
"""

import errno
import itertools
import os
import random
import re
import signal
import sys
import tempfile
import traceback
import unicodedata
import wave
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.turns import Phrase
from engine.errors import StetError
from engine.formats.projects.project import save_project
from engine.storage import atomic
from engine.study.export_record import Holding
from engine.study.export_watch import ExportWatch
from engine.study.index import Index
from engine.study.left_out import included_entries, toggle_left_out, update_left_out_after_renames
from engine.study.settings import FINDS_SPEAKERS, FORMAT, HIDES_NAMES, LANGUAGE
from engine.study.study import Study
from engine.transcript.asr_result import AsrWord
from engine.transcript.blocks import make_turn
from engine.workflow import study_run
from engine.workflow.study_run import StudyRun
from tests.engine.study.folders import Unchanging

PEOPLE = ("Odalys Zielinski", "Tobiah Okonkwo", "Yevgenia Brüggen", "Kwabena Ferreiro", "Ingeborg Nakashima")
STEMS = ("talk", "Talk", "x - talk", "talk-2", "P1", "P1-2", "talk.txt", ("the talk " * 28)[:251], *PEOPLE)
FOLDERS = ("", "", "", "", "x/", "Okonkwo/", "a/b/c/d/")
MOST_FILES = 6
DISK_CALLS = {"open", "write", "flush", "fsync", "replace", "rename", "unlink", "mkdir", "execute"}
COLOURS = ("red", "blue", "green", "pink", "yellow", "purple", "orange", "black", "white", "golden")
TOKEN = re.compile(" ".join([f"(?:{'|'.join(COLOURS)})"] * 6))


def token_of(number):
    """Words by which one text is found again. Figures would be taken for an identifier."""
    return " ".join(COLOURS[int(digit)] for digit in f"{number:06}")


class Disk:
    """Refuses what a locked file or a full disk would."""

    def __init__(self):
        self.locked, self.saves_left = None, None
        sys.addaudithook(self.hear)
        os.fsync = self.sync

    def hear(self, event, arguments):
        if self.locked and event in ("open", "os.rename", "os.remove"):
            paths = arguments[: 2 if event == "os.rename" else 1]
            if any(str(path) == str(self.locked) for path in paths):
                raise PermissionError(errno.EACCES, "Permission denied", str(self.locked))
        if event == "os.mkdir" and self.saves_left == 0 and not Path(arguments[0]).exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    def sync(self, _):
        if self.saves_left == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        if self.saves_left:
            self.saves_left -= 1


class Reciting(Transcriber):
    """Stands in for a recogniser. It hears three phrases, which differ from one recording to the next."""

    def phrases(self, recording, language, report, after):
        said = (
            " we kept",
            " bees in",
            f" {token_of(int(recording.fingerprint[-6:], 16) % 900_000 + 100_000)}.",
        )
        for second in range(round(after), len(said)):
            yield Phrase(None, (AsrWord(said[second], second, second + 0.9),))


def text_of(path):
    """All that a file says, by the monkey's own reading."""
    return text_in(path.read_bytes())


@lru_cache(1000)
def text_in(data):
    text = data.decode(errors="replace")
    if data.startswith(b"PK"):
        with zipfile.ZipFile(BytesIO(data)) as package:
            text = " ".join(package.read(name).decode(errors="replace") for name in package.namelist())
        text = f"{text} {re.sub('<[^>]*>', '', text)}"
    return unicodedata.normalize("NFC", text).casefold()


def files_under(folder, without=()):
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - set(without))
        found += (Path(parent, name) for name in sorted(names))
    return found


class Monkey:
    def __init__(self, folder, seed, disk):
        self.random, self.disk, self.counts = random.Random(seed), disk, Counter()
        folder.mkdir()
        self.study = Study(folder)
        self.study.initialise_if_new(
            {FORMAT: ".txt", HIDES_NAMES: True, FINDS_SPEAKERS: False, LANGUAGE: "en"}
        )
        self.index = Index(self.study)
        self.tokens = map(token_of, itertools.count())
        self.listed = dict.fromkeys(PEOPLE[:3], "P1")
        self.edit_list()
        self.files = {}
        """What the user has saved: sources, and projects with their decisions."""
        self.left_out, self.by_hand, self.log = set(), set(), []
        self.names = {}
        """By project: what its export's name came from, and that name."""
        self.consents = {}
        """By project that was exported anyway: the list at that time."""
        self.look()

    def step(self):
        changes = [self.add] * 4 + [self.edit_list] * 3 + [self.decide, self.change, self.rename] * 2
        changes += [self.delete, self.copy, self.leave_out, self.touch_exports, self.choose, self.consent]
        for change in self.random.choices(changes, k=self.random.randint(1, 3)):
            self.log.append(change.__name__)
            change()
            self.look()
        before = {path: path.read_bytes() for path in files_under(self.study.exports)}
        mishaps = {None: 76, self.kill: 8, self.fill_disk: 5, self.lock: 7, self.lose: 4}
        if mishap := self.random.choices(list(mishaps), list(mishaps.values()))[0]:
            self.log.append(mishap.__name__)
            mishap()
            # Stet may have had no chance to take out what was there before a name was listed.
            self.check_exports(excused=before)
            self.check_files()
        outcomes = self.run()
        self.check_exports(excused={})
        self.check_files()
        self.check_finished(outcomes)

    # What Stet does.

    def look(self):
        """As the window does every few seconds."""
        self.study.reload()
        self.index.refresh()
        self.entries, self.unused = self.index.entries, self.index.unused
        update_left_out_after_renames(self.study, self.entries)

    def restart(self):
        self.index.close()
        self.study = Study(self.study.folder, may_be_faulty=True)
        self.index = Index(self.study)

    def run(self, anyway=None):
        self.look()
        wanted = [it for it in self.entries if not it.summary.fault and anyway in (None, it.project)]
        run, outcomes = StudyRun(self.study, self.entries, Reciting("none"), lambda _: Unchanging()), []
        run.process_all(wanted, lambda *_: None, outcomes.append, anyway=bool(anyway))
        return outcomes

    # What the user does.

    def pick(self, *endings):
        names = {name for entry in self.entries for name in entry.files} | self.unused.keys()
        fitting = sorted(name for name in names if name.endswith(endings or ""))
        return self.study.folder / self.random.choice(fitting) if fitting else None

    def free_path(self, extension):
        stem = unicodedata.normalize(self.random.choice(("NFC", "NFD")), self.random.choice(STEMS))
        path = self.study.folder / self.random.choice(FOLDERS) / atomic.fit_file_name(stem, extension)
        path.parent.mkdir(parents=True, exist_ok=True)
        return self.free_path(extension) if path.exists() else path

    def write(self, path):
        if path.suffix == ".wav":
            with wave.open(str(path), "wb") as sound:
                sound.setparams((1, 2, 16_000, 0, "NONE", ""))
                sound.writeframes(self.random.randbytes(16_000))
        elif self.random.random() < 0.05:
            path.write_bytes(bytes(range(256)))
        else:
            speaker, other = self.random.choices(PEOPLE, k=2)
            said = f"We met {other} in {next(self.tokens)}."
            path.write_text(f"Interviewer: And then?\n\n{speaker}: {said}\n", "utf-8")
        self.files[path] = path.read_bytes()

    def add(self):
        while sum(len(entry.files) for entry in self.entries) + len(self.unused) > MOST_FILES:
            self.delete()
            self.look()
        self.write(self.free_path(self.random.choice((".txt", ".txt", ".txt", ".md", ".wav", ".doc"))))

    def copy(self):
        if path := self.pick(".txt", ".stet", ".wav"):
            self.files[twin := self.free_path(path.suffix)] = path.read_bytes()
            twin.write_bytes(path.read_bytes())

    def change(self):
        if path := self.pick(".txt", ".md", ".wav"):
            self.write(path)

    def rename(self):
        if path := self.pick():
            entry = next((it for it in self.entries if self.study.folder / it.file == path), None)
            new = path.rename(self.free_path(path.suffix))
            self.files[new] = self.files.pop(path, new.read_bytes())
            # A file is known again by its content, unless it has none or shares it with another.
            is_known = (
                entry and [it.identity for it in self.entries].count(entry.identity) == 1 and entry.identity
            )
            if path in self.left_out and is_known and "a/b/c/d" not in str(new):
                self.left_out.add(new)
            self.left_out.discard(path)

    def delete(self):
        if path := self.pick():
            path.unlink()
            self.files.pop(path, None)
            self.left_out.discard(path)

    def decide(self):
        if entries := [it for it in self.entries if it.file == it.project and not it.summary.stage.is_due]:
            entry = self.random.choice(entries)
            (project, expected), path = entry.load(self.study), self.study.folder / entry.project
            turns = (*project.transcript.turns[:3], make_turn(f"It was {next(self.tokens)}.", "Interviewer"))
            save_project(
                replace(project, transcript=replace(project.transcript, turns=turns)), path, expected
            )
            self.files[path] = path.read_bytes()

    def leave_out(self):
        if self.entries:
            entry = self.random.choice(self.entries)
            was_in = entry in included_entries(self.study, self.entries)
            toggle_left_out(self.study, self.entries, entry)
            if was_in:
                self.left_out.add(self.study.folder / entry.file)
            else:
                self.left_out -= {self.study.folder / name for name in entry.files}
            assert (entry in included_entries(self.study, self.entries)) != was_in, entry

    def edit_list(self):
        name = self.random.choice(PEOPLE)
        if self.random.random() < 0.85:
            self.listed[name] = f"P{self.random.randint(1, 3)}"
        else:
            self.listed.pop(name, None)
        text = "".join(f"{name} = {pseudonym}\n" for name, pseudonym in self.listed.items())
        self.study.lists.pseudonyms.write_text(text, self.random.choice(("utf-8", "utf-8-sig", "utf-16")))

    def choose(self):
        extension = self.random.choices((".txt", ".md", ".json", ".docx", ".xlsx"), (12, 3, 3, 1, 1))[0]
        self.study.settings.update({FORMAT: extension, HIDES_NAMES: self.random.random() < 0.8})

    def consent(self):
        if held := sorted(ExportWatch(self.study).held_rows(self.entries)):
            project = self.random.choice(held)
            outcomes = self.run(anyway=project)
            assert not any(outcome.is_held_back for outcome in outcomes)
            if [outcome.fault for outcome in outcomes] == [None] and self.study.settings[HIDES_NAMES]:
                self.consents[project] = dict(self.listed), outcomes[0].entry.identity

    def touch_exports(self):
        """Deletes an export, writes in it, or puts a file of the user's own beside it."""
        self.study.exports.mkdir(exist_ok=True)
        own = self.study.exports / f"{self.random.choice(('notes', 'P1', *PEOPLE))}.txt"
        path = self.random.choice([own, *files_under(self.study.exports)])
        if path.exists():
            self.by_hand = {token for token in self.by_hand if token not in text_of(path)}
            path.unlink()
        if path.suffix == ".txt" and self.random.random() < 0.6:
            self.by_hand.add(token := next(self.tokens))
            path.write_text(f"Ask {self.random.choice(('P1', *PEOPLE))} about {token}.", "utf-8")

    # What befalls a run.

    def kill(self):
        for _ in range(self.random.randint(1, 2)):
            moment = self.random.randrange(self.random.choice((60, 150, 300)))
            self.index.close()
            if (child := os.fork()) == 0:
                self.run_until(moment)
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            assert code in (0, -signal.SIGKILL)
            self.counts["kills"] += code != 0
            self.restart()

    def run_until(self, moment):
        calls = itertools.count()

        def watch(frame, event, function):
            if event in ("c_call", "c_return") and function.__name__ in DISK_CALLS and next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.setprofile(watch)
            self.restart()
            self.run()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def fill_disk(self):
        self.counts["full disks"] += 1
        self.disk.saves_left = self.random.randrange(5)
        with suppress(StetError):
            self.run()
        self.disk.saves_left = None

    def lock(self):
        self.counts["locks"] += 1
        path = self.random.choice(files_under(self.study.folder))
        self.log.append(path.name[:40])
        os.utime(path)
        self.disk.locked = path
        with suppress(StetError):
            self.run()
        self.disk.locked = None

    def lose(self):
        self.counts["losses"] += 1
        lost = [self.study.settings.path]
        if self.study.settings[HIDES_NAMES] and self.random.random() < 0.5:
            lost = [self.study.lists.pseudonyms]
        elif files_under(self.study.exports) and self.random.random() < 0.5:
            lost = files_under(self.study.data_folder)
        kept, before = {path: path.read_bytes() for path in lost}, files_under(self.study.exports)
        for path in lost:
            path.unlink()
        if self.random.random() < 0.5:
            self.restart()
        with suppress(StetError):
            self.run()
            raise AssertionError(f"it ran without {lost}")
        assert files_under(self.study.exports) == before
        for path, content in kept.items():
            path.write_bytes(content)

    # The promises.

    def check_exports(self, excused):
        self.study.reload()
        names = [part.casefold() for name in self.listed for part in name.split()]
        for path in files_under(self.study.exports):
            assert not path.name.startswith("."), f"a draft is left: {path}"
            if self.study.settings[HIDES_NAMES] and excused.get(path) != path.read_bytes():
                place = unicodedata.normalize("NFC", str(path.relative_to(self.study.exports))).casefold()
                said = f"{place} {text_of(path)}"
                assert not [name for name in names if name in said], f"{path} has a name: {said[:300]}"

    def check_files(self):
        self.look()
        for path, content in self.files.items():
            is_unfinished = path.suffix == ".stet" and b'"is_restored": true' not in content
            assert is_unfinished or path.read_bytes() == content, f"{path} has changed"
        in_rows = [name for entry in self.entries for name in entry.files]
        there = files_under(self.study.folder, without=(self.study.data_folder.name, self.study.exports.name))
        named = {self.study.folder / name for name in (*in_rows, *self.unused)}
        assert named == {path for path in there if not path.name.startswith(".stet-")}, (
            "a file is not accounted for"
        )
        counted = {self.study.folder / it.file for it in included_entries(self.study, self.entries)}
        assert not counted & self.left_out, f"{counted & self.left_out} came back"
        kept = " ".join(
            text_of(path) for path in (*files_under(self.study.exports), *files_under(self.study.set_aside))
        )
        assert all(token in kept for token in self.by_hand), "the user's own writing is lost"

    def check_finished(self, outcomes):
        exports = {path.name: text_of(path) for path in files_under(self.study.exports)}
        held, names = ExportWatch(self.study).held_rows(self.entries), {}
        hides, rows = self.study.settings[HIDES_NAMES], {entry.project: entry for entry in self.entries}
        for outcome in outcomes:
            project = outcome.entry.project
            if outcome.fault:
                # Both are the user's doing, and the row says what to do.
                causes = "not as Stet left it", "No such file", "was replaced before"
                assert any(cause in str(outcome.fault) for cause in causes), outcome
                self.counts["refusals"] += 1
            elif outcome.is_held_back:
                assert held[project].holding is Holding.UNDECIDED, outcome
                assert self.consents.get(project) != (self.listed, rows[project].identity), (
                    "a consent is lost"
                )
                self.counts["held back"] += 1
            else:
                token = TOKEN.findall(rows[project].load(self.study)[0].transcript.turns[-1].text)[0]
                having = {Path(name).stem for name, text in exports.items() if token in text}
                assert having and project not in held, f"{project} is not exported"
                basis = hides and dict(self.listed), rows[project].identity
                if project in self.names and self.names[project][0] == basis:
                    assert having & self.names[project][1], f"the export of {project} has another name"
                names[project] = basis, having
                self.counts["exports"] += 1
        self.names = names
        self.consents = {
            name: it for name, it in self.consents.items() if name in names and it[0] == self.listed
        }


def main(seed, count):
    """A new study every 100 steps, so that a failure is quick to repeat with that study's seed."""
    atomic._RETRY_DELAYS, study_run._SAVE_SECONDS = (), 0
    disk, counts = Disk(), Counter()
    for number, start in enumerate(range(0, count, 100), seed):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = scratch
            monkey = Monkey(Path(scratch, "study"), number, disk)
            for step in range(min(100, count - start)):
                try:
                    monkey.step()
                except Exception as error:
                    rows = [[name[:50] for name in entry.files] for entry in monkey.entries]
                    error.add_note(f"seed {number}, step {step}, after {monkey.log[-8:]}, with {rows}")
                    raise
            monkey.index.close()
            counts += monkey.counts
    print(f"{count} steps:", ", ".join(f"{number} {name}" for name, number in sorted(counts.items())))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
