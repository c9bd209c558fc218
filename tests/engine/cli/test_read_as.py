import pytest

from engine.cli.reading import parse_read_as
from engine.errors import StetError
from engine.formats.readers.parts.outcome import ReadAs, Role
from tests.engine.cli.terminal import stet

ODD_LABELS = b"ola / where to\npete / the quay\nola / why\npete / the tide\n"


def test_a_doubt_goes_to_standard_error_and_the_option_settles_it(tmp_path):
    done = stet(tmp_path, "convert", "-", piped=ODD_LABELS)
    assert (done.returncode, done.stdout) == (0, ODD_LABELS)
    assert b"Repeated labels are left in the speech" in done.stderr and b"--read-as" in done.stderr
    (tmp_path / "a.txt").write_bytes(ODD_LABELS)
    done = stet(tmp_path, "convert", "a.txt", "-o", "out/", "--read-as", "speakers=ola,pete")
    assert b"labels" not in done.stderr
    assert (tmp_path / "out" / "a.txt").read_text().startswith("ola: where to\n\npete: the quay\n")


def test_the_ways_are_read_as_people_type_them():
    assert parse_read_as("Prose") == ReadAs(prose=True)
    assert parse_read_as('speakers = "Berg, Ola", Pete') == ReadAs(speakers=("Berg, Ola", "Pete"))
    assert parse_read_as("columns=Start,,speech") == ReadAs(columns=(Role.START, Role.SKIP, Role.SPEECH))


@pytest.mark.parametrize("way", ["poem", "speakers=", "prose=1", "columns=start,speaker", "columns=speech,x"])
def test_an_unknown_way_is_refused(way):
    with pytest.raises(StetError, match="--read-as"):
        parse_read_as(way)
