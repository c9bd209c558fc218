"""Gathers the licences of all that a bundle holds, for stet.spec."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
KEPT_HERE = ROOT / "packaging" / "licences"
ADDITIONS = KEPT_HERE / "additions"
"""What packages leave out of their own licence files. Each file has the name of its package."""

LICENCE_FILE = re.compile(r"(?i)(^|/)[^/]*(licen[cs]e|copying|notice)")


def gather_licences(folder: Path, bundled: Iterable[Path]) -> None:
    """Fills a folder with a text file for each package that has a bundled file, and with a list of them."""
    bundled = {path.resolve() for path in bundled}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for path in (ROOT / "LICENSE", ROOT / "NOTICE.md", *KEPT_HERE.glob("*.txt")):
        shutil.copy(path, folder)

    places = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    python_licences = [path for place in places for path in place.glob("LICENSE*.txt")]
    packages = [("Python", sys.version.split()[0], python_licences), *_wheels(bundled)]
    packages += _conda_packages(bundled) if (Path(sys.prefix) / "conda-meta").is_dir() else ()
    packages += _debian_packages(bundled) if shutil.which("dpkg-query") else ()

    for name, _, shipped in packages:
        licences = [*ADDITIONS.glob(f"{name}.txt"), *shipped]
        if not licences:
            raise SystemExit(f"{name} comes without its licence. Put that in {ADDITIONS / name}.txt.")
        # One file for a package: some keep their licences in folders that are too deep for Windows.
        with (folder / f"{name}.txt").open("ab") as text:
            for path in licences:
                text.write(f"\n===== {path.parent.name}/{path.name} =====\n\n".encode() + path.read_bytes())
    listed = sorted({f"{name} {version}\n" for name, version, _ in packages}, key=str.lower)
    (folder / "packages.txt").write_text("".join(listed), "utf-8")


Package = tuple[str, str, list[Path]]
"""A name, a version and licence files."""


def _wheels(bundled: set[Path]) -> Iterator[Package]:
    for package in metadata.distributions():
        name = re.sub(r"[_.]", "-", package.name).lower()
        base = Path(str(package.locate_file(""))).resolve()
        files = package.files or []
        # PyInstaller's bootloader is the start of each program, though no file of it is listed as bundled.
        if name != "stet-editor" and (name == "pyinstaller" or any(base / file in bundled for file in files)):
            shipped = [base / file for file in files if LICENCE_FILE.search(file.as_posix())]
            texts = [path for path in shipped if path.suffix not in (".py", ".pyc", ".pyi", ".h")]
            yield name, package.version, texts


def _conda_packages(bundled: set[Path]) -> Iterator[Package]:
    """The libraries of conda-forge's Python, such as OpenSSL. python.org's has one licence file for all."""
    prefix = Path(sys.prefix).resolve()
    for path in (prefix / "conda-meta").glob("*.json"):
        package = json.loads(path.read_bytes())
        if any(prefix / file in bundled for file in package["files"] if file.endswith(".dll")):
            texts = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            plain = [text for text in texts if text.is_file() and text.suffix not in (".DOCX", ".RTF")]
            yield package["name"], package["version"], plain


def _debian_packages(bundled: set[Path]) -> Iterator[Package]:
    """The libraries that are taken from the system, on Debian and its kin."""
    patterns = [f"*/{path.parent.name}/{path.name}" for path in bundled if path.is_relative_to("/usr/lib")]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for name in set(re.findall(r"^[\w.+-]+(?=:)", owners, re.MULTILINE)):
        yield name, "from the system", [Path("/usr/share/doc", name, "copyright")]
