"""Says why the packages in constraints.txt can't be installed with this Python, or nothing if they can.

Set-up runs it with whatever Python it finds, so it keeps to what old ones understand.
"""

import platform
import sys
import sysconfig

OLDEST, NEWEST = (3, 11), (3, 14)
OLDEST_MACOS = (14,)
OLDEST_GLIBC = {"linux-x86_64": (2, 34), "linux-aarch64": (2, 39)}


def numbers(version):
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def dotted(version):
    return ".".join(map(str, version))


def system_fault():
    target = sysconfig.get_platform()
    if target.startswith("macosx"):
        release, _, processor = platform.mac_ver()
        if processor != "arm64":
            return "it runs on an Intel processor or under Rosetta, and torch needs Apple silicon"
        if numbers(release) < OLDEST_MACOS:
            return f"this is macOS {release}, and Stet needs macOS {dotted(OLDEST_MACOS)} or newer"
    elif target in OLDEST_GLIBC:
        library, release = platform.libc_ver()
        if library != "glibc" or numbers(release) < OLDEST_GLIBC[target]:
            return f"Qt needs a newer Linux, with glibc {dotted(OLDEST_GLIBC[target])} or later"
    elif target.startswith("win") and target != "win-amd64":
        return f"it is built for {target}; install the x64 Python, which Windows 11 on ARM also runs"
    elif target != "win-amd64":
        return f"Stet's libraries are not built for {target}"
    return None


def python_fault():
    version = sys.version_info[:2]
    if not OLDEST <= version <= NEWEST:
        return f"it is Python {dotted(version)}, and Stet needs {dotted(OLDEST)} to {dotted(NEWEST)}"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "it is a free-threaded build, which Qt does not support"
    return None


if __name__ == "__main__":
    fault = system_fault() or python_fault()
    if fault:
        print(fault)
        sys.exit(1)
