import json
import shutil
from dataclasses import replace

import pytest

from engine.audio.catalogue import SEGMENTATION
from engine.formats.projects.project import Project, load_project, save_project
from engine.formats.reading import read
from engine.models.hub import download
from engine.transcript.speaker_embeddings import EncoderName
from resources import resource
from tests.engine.audio.sounds import (
    interview,
    interview_voices,
    nora_and_sam,
    said,
    share_alike,
    speech,
    unlabelled,
    wav,
    word_speakers,
)
from tests.engine.cli.terminal import in_process, stet


def test_transcribe_labels_the_speakers_and_leaves_no_trace_for_a_telemetry_service(tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    wav(tmp_path / "a.wav", interview()[: 28 * 16_000])
    (home := tmp_path / "home").mkdir()
    # onnxruntime keeps quiet by itself where it finds one of these set.
    plain = dict.fromkeys(("CI", "GITHUB_ACTIONS", "ORT_DISABLE_TELEMETRY"), "")
    places = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "HF_HUB_CACHE": HF_HUB_CACHE}
    done = stet(
        tmp_path,
        "transcribe",
        "a.wav",
        "--to",
        "json",
        "--model",
        "tiny",
        "--speakers",
        "auto",
        **plain,
        **places,
    )
    assert done.returncode == 0, done.stderr
    assert [turn["speaker"] for turn in json.loads(done.stdout)["turns"]] == ["Speaker 1", "Speaker 2"] * 2
    assert not list(home.rglob("*onnxruntime*"))


def test_text_with_no_times_is_aligned_first(tmp_path):
    wav(tmp_path / "a.wav", speech(0, 1, 2, 4)[0])
    done = stet(tmp_path, "speakers", "-", "a.wav", "--count", "2", piped=said(0, 1, 2, 4).encode())
    assert done.returncode == 0, done.stderr
    lines = [line.split(": ", 1) for line in done.stdout.decode().splitlines() if line]
    assert [(name[-9:], text) for name, text in lines] == [
        ("Speaker 1", said(0)),
        ("Speaker 2", said(1, 2)),
        ("Speaker 1", said(4)),
    ]


def test_names_stay_unless_all_are_asked_for_and_only_the_project_holds_voice_prints(tmp_path):
    shutil.copy(resource("sample", "interview.opus"), tmp_path / "a.opus")
    subtitles = resource("sample", "interview.vtt").read_text("utf-8").replace("<v Nora>were", "<v Sam>were")
    (tmp_path / "a.vtt").write_text(subtitles, "utf-8")
    kept = stet(tmp_path, "speakers", "a.vtt", "a.opus", "-o", "kept.json")
    assert (kept.returncode, b"--all" in kept.stderr) == (0, True)
    assert word_speakers(read(tmp_path / "kept.json")) == word_speakers(read(tmp_path / "a.vtt"))

    assert stet(tmp_path, "speakers", "a.vtt", "a.opus", "-o", "a.stet", "--all").returncode == 0
    project, _ = load_project(tmp_path / "a.stet")
    assert share_alike(word_speakers(project.transcript), nora_and_sam()) == 1
    voice_print = json.loads((tmp_path / "a.stet").read_bytes())["voices"]["heard"][0]["voice_print"].encode()
    (tmp_path / "names.txt").write_text("Nora, P1")
    assert stet(tmp_path, "convert", "a.stet", "-o", "b.stet", "--pseudonyms", "names.txt").returncode == 0
    assert voice_print not in (tmp_path / "b.stet").read_bytes()
    assert voice_print not in stet(tmp_path, "convert", "a.stet", "--to", "json").stdout


@pytest.fixture
def unverified(monkeypatch):
    """Skips listening for whether the recording is that of the text, which these tests are not about."""
    monkeypatch.setattr("engine.workflow.recognition.VerifyRecording.is_due", lambda *_: False)


@pytest.mark.parametrize("fault", ["missing", "no model", "another model"])
def test_a_faulty_voice_model_costs_one_notice_and_the_bundled_encoder_serves(
    tmp_path, monkeypatch, unverified, fault
):
    model, audio = tmp_path / "voice.onnx", resource("sample", "interview.opus")
    if fault == "no model":
        model.write_text("<html>Sign in to use this network</html>")
    elif fault == "another model":
        shutil.copy(download(SEGMENTATION) / "onnx" / "model.onnx", model)
    monkeypatch.setenv("STET_VOICE_MODEL", str(model))
    save_project(Project(unlabelled(), unlabelled()), tmp_path / "a.stet")
    done = in_process(tmp_path, "speakers", "a.stet", audio, "-o", "b.stet")
    assert (done.returncode, done.stderr.count(b"speakers will be less reliable")) == (0, 1)
    project, _ = load_project(tmp_path / "b.stet")
    assert project.voices.encoder is EncoderName.BUNDLED
    assert share_alike(word_speakers(project.transcript), nora_and_sam("Speaker 1", "Speaker 2")) > 0.97


def test_an_older_projects_embeddings_open_and_are_made_anew_when_speakers_are_found(tmp_path, unverified):
    audio, voices = resource("sample", "interview.opus"), interview_voices()
    older = replace(voices, heard=tuple(replace(it, voice_print=b"\1" * 256) for it in voices.heard))
    save_project(Project(unlabelled(), unlabelled(), audio, voices=older), tmp_path / "a.stet")
    content = json.loads((tmp_path / "a.stet").read_bytes())
    del content["voices"]["encoder"]
    (tmp_path / "a.stet").write_text(json.dumps(content))
    assert load_project(tmp_path / "a.stet")[0].voices == replace(older, encoder=EncoderName.OUTDATED)
    assert in_process(tmp_path, "speakers", "a.stet", audio, "-o", "b.stet").returncode == 0
    project, _ = load_project(tmp_path / "b.stet")
    assert project.voices.encoder is EncoderName.CAM_PLUS_PLUS
    assert share_alike(word_speakers(project.transcript), nora_and_sam("Speaker 1", "Speaker 2")) > 0.97


def test_a_study_with_no_voice_model_gets_its_speakers_and_one_notice(tmp_path, monkeypatch, unverified):
    monkeypatch.setenv("STET_VOICE_MODEL", str(tmp_path / "missing.onnx"))
    for name, lines in ("ana", (0, 2, 4)), ("ben", (3, 8, 9)):
        sound, starts = speech(*lines)
        wav(tmp_path / f"{name}.wav", sound)
        cues = (
            f"00:{begins:06.3f} --> 00:{begins + 1.5:06.3f}\n{said(line)}"
            for line, begins in zip(lines, starts, strict=True)
        )
        (tmp_path / f"{name}.vtt").write_text("\n\n".join(("WEBVTT", *cues)))
    done = in_process(tmp_path, "process", ".")
    assert (done.returncode, done.stderr.count(b"speakers will be less reliable")) == (0, 1)
    projects = [load_project(path)[0] for path in tmp_path.rglob("*.stet")]
    assert [len(set(word_speakers(project.transcript))) for project in projects] == [2, 2]
