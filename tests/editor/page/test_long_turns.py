from engine.transcript.model import Position
from tests.engine.formats.writers.test_stamps import lecture


def test_each_later_paragraph_has_its_time_in_the_margin(user):
    user.open_transcript(lecture(15))
    text = user.window.text
    assert [text.headers.margin_time(text.row(number)) for number in range(3)] == [None, 60, 120]
    margin = 0, round(text.row(1).rect.top()), round(text.page_layout.left) - 4, text.page_layout.line_height
    picture = text.viewport().grab().toImage().copy(*margin)
    assert len({picture.pixel(x, y) for x in range(picture.width()) for y in range(picture.height())}) > 1


def test_the_speaker_stays_in_sight_once_the_header_has_scrolled_away(user):
    user.open_transcript(lecture(300))
    text = user.window.text
    assert text.pinned.heading() is None
    text.scroll_line_to(Position(0, 0, text.session.document.block(0, 0).text.index("Row 20 ")), -2)
    assert text.pinned.heading() == ("Ida", 240)
    assert text.pinned.isVisible() and not text.pinned.geometry().intersects(text.viewport().geometry())


def test_a_speakers_name_is_pinned_only_once_its_own_header_is_out_of_sight(user, window):
    user.open("Ana: " + "we went over in June. " * 200)
    page = window.text
    header = page.headers.rect(page.row(0))
    page.verticalScrollBar().setValue(round(header.bottom() - page.page_layout.em / 2))
    assert page.pinned.heading() is None
    page.verticalScrollBar().setValue(round(header.bottom()) + 1)
    assert page.pinned.heading() == ("Ana", None)
