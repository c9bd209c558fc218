# Sourced to run Windows programs on Linux. `set_up_wine` installs whatever is missing, into a cache folder.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

cache=${STET_WINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stet-wine}
windows_python=$cache/python
WINDOWS_PYTHON_VERSION=3.11

# The user's name has a space, an accent, and a letter that the Western code page lacks.
export USER="Zoë Dvořák" LC_ALL=C.UTF-8 WINEPREFIX=$cache/prefix WINEDEBUG=${WINEDEBUG:--all}
# Wine prefers its own copies of these libraries, which would hide one that is missing from the bundle.
WINEDLLOVERRIDES="mscms,msvcp140,msvcp140_1,msvcp140_2,vcomp140,vcruntime140,vcruntime140_1=n;ucrtbase=n,b"
# Wine is to add nothing to the Linux desktop's menu, offer no download, and open no debugger.
export WINEDLLOVERRIDES+=";winemenubuilder.exe,mscoree,mshtml,winedbg.exe=d"
# Intel's OpenMP, which torch uses, otherwise asks about processor groups in a way that Wine can't answer.
export KMP_AFFINITY=disabled
# These are meant for Linux's Python.
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

windows_path() { echo "Z:${1//\//\\}"; }

# Runs the Windows Python. Its standard streams are pipes, since it can't use a Linux file or terminal.
wine_python() {
    local folders="$windows_python/Library/bin;Z:$windows_python/Lib/site-packages/pypandoc/files"
    : | WINEPATH=$(windows_path "$folders") wine "$windows_python/python.exe" "$@" 2>&1 | cat
}

# Installs conda-forge's packages in a folder, unless that has been done. Arguments go to micromamba.
conda_install() {
    local folder=$1
    [ ! -e "$folder/installed" ] || return 0
    command -v micromamba >/dev/null || {
        say "this needs micromamba, to fetch a Windows Python from conda-forge. See https://mamba.readthedocs.io"
        exit 1
    }
    say "fetching ${*: -1}"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "${@:2}" >&2
    touch "$folder/installed"
}

# Installs the Windows wheels of Stet's dependencies. Linux does it, which is many times faster than Wine.
install_windows_packages() {
    local stamp=$windows_python/installed-packages wanted
    wanted=$(cat "$root/pyproject.toml" "$LOCK" | cksum)
    [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
    say "installing Python packages for Windows"
    # pypandoc-binary brings the pandoc.exe that the tests read Word files with.
    "$cache/uv/bin/uv" pip install --quiet --python-platform x86_64-pc-windows-msvc \
        --python-version $WINDOWS_PYTHON_VERSION --target "$windows_python/Lib/site-packages" \
        --constraints - --requirements "$root/pyproject.toml" --all-extras --excludes <(echo nvidia-cublas-cu12) \
        pypandoc-binary <"$LOCK"
    echo "$wanted" >"$stamp"
}

# link_dll NAME [OBJECT] makes a library in the prefix. Standard input lists what the library exports.
link_dll() {
    local definition=$WINEPREFIX/$1.def
    { echo EXPORTS && cat; } >"$definition"
    x86_64-w64-mingw32-ld --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/$1.dll" "$definition" "${@:2}"
}

# Makes the Windows that WINEPREFIX names, with the parts of Windows 10 that Wine 8 lacks.
make_prefix() {
    local system=$WINEPREFIX/drive_c/windows/system32 icu version
    [ ! -e "$WINEPREFIX/installed" ] || return 0
    say "making a Windows in $WINEPREFIX"
    mkdir -p "$WINEPREFIX"
    # With no home folder, Wine does not link Documents and Desktop to the Linux user's own.
    HOME=/nonexistent DISPLAY='' wine winecfg -v win10
    wineserver --wait

    cp "$windows_python/ucrtbase.dll" "$system"
    link_dll bcryptprimitives <<<"ProcessPrng = advapi32.SystemFunction036"

    # Qt calls ICU by Windows' plain names, and conda-forge's ICU adds its version to each: ucnv_open_78.
    icu=$(echo "$cache"/icu/Library/bin/icuuc[0-9]*.dll)
    version=$(basename "$icu" | tr -dc 0-9)
    cp "$icu" "${icu/icuuc/icudt}" "$system"
    x86_64-w64-mingw32-objdump --private-headers "$icu" |
        sed -nE "s/.*\] ((ucnv|UCNV)_\w+)_$version$/\1 = icuuc$version.\1_$version/p" | link_dll icuuc

    # Qt asks for the screen's colour profile. Each of these functions answers that there is none.
    x86_64-w64-mingw32-as -o "$WINEPREFIX/zero.o" <<<".globl zero; zero: xor %eax, %eax; ret"
    printf '%s = zero\n' CloseColorProfile GetColorProfileFromHandle OpenColorProfileW WcsCreateIccProfile |
        link_dll mscms "$WINEPREFIX/zero.o"
    touch "$WINEPREFIX/installed"
}

set_up_wine() {
    local program
    install_system_packages binutils-mingw-w64-x86-64 fonts-dejavu-core fonts-liberation nsis wine wine64 \
        xdotool xvfb
    for program in makensis wine x86_64-w64-mingw32-ld xdotool Xvfb; do
        command -v $program >/dev/null || { say "this needs the program $program" && exit 1; }
    done
    conda_install "$cache/uv" uv
    conda_install "$cache/icu" --platform win-64 --no-deps icu
    conda_install "$windows_python" --platform win-64 python=$WINDOWS_PYTHON_VERSION
    install_windows_packages
    make_prefix
}
