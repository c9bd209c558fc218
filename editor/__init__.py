"""Stet's desktop application. All code that needs Qt is in this package."""

import sys

if sys.platform == "win32":
    import ctypes
    from contextlib import suppress
    from importlib.util import find_spec
    from pathlib import Path

    # torch's first library can fail to start once Qt's are loaded (pytorch issue 166628), so load it now.
    if (spec := find_spec("torch")) and spec.origin:
        with suppress(OSError):
            ctypes.CDLL(str(Path(spec.origin).parent / "lib" / "c10.dll"))
