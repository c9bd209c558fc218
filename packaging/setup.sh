# Sourced by the commands beside it. `set_up editor|tests|bundle` installs whatever is missing, and nothing else.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

on_windows() { [[ $(uname) =~ ^(MINGW|MSYS|CYGWIN) ]]; }

use_environment() {
    venv=$1
    if on_windows; then bin=$venv/Scripts; else bin=$venv/bin; fi
}
use_environment "$root/.venv"

LOCK=$root/packaging/constraints.txt
TORCH=$(grep -o '^torch==[0-9.]*' "$LOCK")
TORCH_INDEXES=https://download.pytorch.org/whl
TORCH_CPU_INDEX=${TORCH_CPU_INDEX:-$TORCH_INDEXES/cpu}

# What Qt's wheels link to and leave to the system: the first lines for windows, the last for sound.
QT_PACKAGES=(
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libgssapi-krb5-2
    libwayland-client0 libwayland-cursor0 libwayland-egl1 libx11-xcb1 libxkbcommon0 libxkbcommon-x11-0
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0
    libxcb-shape0 libxcb-xkb1
    libpulse0 libva2 libva-drm2 libva-x11-2 libxrandr2
)
TEST_PACKAGES=(pandoc xdotool xvfb)

say() { echo "stet: $*" >&2; }

# Installs those of the named Debian packages that are missing. Elsewhere than Debian and its kin it does nothing.
install_system_packages() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local installed name missing=() as_root=()
    installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
    for name in "$@"; do
        # Newer releases add t64 to some names, and apt still finds them by the old one.
        grep -qxF -e "installed $name" -e "installed ${name}t64" <<<"$installed" || missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    say "installing system packages: ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    # One broken source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2 ||
        say "going on without them; if Stet fails, run as root: apt-get install ${missing[*]}"
}

# Whether this command runs a Python that can install the locked packages. If not, the cause joins `refusals`.
serves() {
    local cause
    cause=$("$@" "$root/packaging/check_python.py" 2>/dev/null) && return
    [ -z "$cause" ] || refusals+="$*: $cause"$'\n'
    return 1
}

# Sets the array `python` to a command that runs a Python that serves.
find_python() {
    local command
    refusals=
    if [ -n "${PYTHON:-}" ]; then
        # It is a path, which may have spaces, or else a command with arguments, such as `py -3.12`.
        python=("$PYTHON")
        command -v "$PYTHON" >/dev/null || read -ra python <<<"$PYTHON"
        serves "${python[@]}" && return
        say "the variable PYTHON names a Python that can't be used. ${refusals:-$PYTHON: it does not run}"
        exit 1
    fi
    # On Windows, the launcher `py` reaches versions that are not on the path.
    for command in python3 python3.{14,13,12,11} python py "py -V:3."{14,13,12,11}; do
        read -ra python <<<"$command"
        serves "${python[@]}" && return
    done
    return 1
}

make_environment() {
    local python refusals=
    # pip's own script holds the environment's path, so this also fails once the checkout has moved.
    "$bin/pip" --version >/dev/null 2>&1 && serves "$bin/python" && return
    find_python || { install_system_packages python3 && find_python; } || {
        printf %s "$refusals" >&2
        say "found no Python that can run Stet here; install one from 3.11 to 3.14, or name it in the variable PYTHON"
        exit 1
    }
    "${python[@]}" -c 'import ensurepip' 2>/dev/null || install_system_packages python3-venv
    say "making an environment in $venv"
    "${python[@]}" -m venv --clear "$venv"
}

pip_install() { "$bin/python" -m pip install --disable-pip-version-check --constraint "$LOCK" "$@" >&2; }

has_nvidia_card() { nvidia-smi --list-gpus >/dev/null 2>&1; }

# The build of torch that suits this computer, by PyTorch's name for it.
torch_build() {
    has_nvidia_card || { echo cpu && return; }
    # CUDA 13 needs driver 580 and compute capability 7.5, which a GTX 10-series card lacks.
    # CUDA 12.6 runs no card of capability 10 or more, such as the RTX 50 series.
    { nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null || true; } |
        awk -F, 'NR == 1 { new = $1 + 0 >= 10 || ($1 + 0 >= 7.5 && $2 + 0 >= 580) }
            END { print new ? "cu130" : "cu126" }'
}

# Windows ends a path at 260 characters unless long paths are switched on, and torch's files lie deep.
check_path_length() {
    local build=$1 folder most=66
    # A CUDA build has six more characters in the name of its deepest folder.
    [ "$build" = cpu ] || most=60
    folder=$(cygpath --windows "$(dirname "$venv")")
    [ ${#folder} -gt $most ] || return 0
    [[ $(reg query 'HKLM\SYSTEM\CurrentControlSet\Control\FileSystem') =~ LongPathsEnabled\ +REG_DWORD\ +0x1 ]] && return
    say "the path $folder is too long for Windows to install torch in: it has ${#folder} characters."
    say "move it to a path of at most $most, or switch on Windows' long paths (LongPathsEnabled)"
    exit 1
}

# Arguments go to pip.
install_torch() {
    [[ $("$bin/python" -m pip show torch 2>/dev/null) == *"Version: ${TORCH#*==}"* ]] && return
    local build usual=cpu index=$TORCH_CPU_INDEX
    build=$(torch_build)
    if on_windows; then check_path_length "$build"; fi
    # pip's usual index has one build for each system. On Linux it brings gigabytes of CUDA 13.
    [ "$(uname)" != Linux ] || usual=cu130
    if [ "$build" != $usual ]; then
        [ "$build" = cpu ] || index=${TORCH_CUDA_INDEX:-$TORCH_INDEXES/$build}
        pip_install --no-deps --timeout 10 --retries 0 --index-url "$index" "$@" "$TORCH" 2>/dev/null && return
        say "torch's index of $build builds is out of reach; using pip's usual one, which has the $usual build"
    fi
    pip_install "$@" "$TORCH"
}

install_dependencies() {
    local extras=$1 stamp=$venv/installed$1 wanted
    wanted="$root $(cat "$root/pyproject.toml" "$LOCK" | cksum)"
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    say "installing Python packages; the first time, this takes a few minutes"
    install_torch
    (cd "$root" && pip_install --editable ".$extras")
    echo "$wanted" >"$stamp"
}

set_up() {
    local packages=("${QT_PACKAGES[@]}") extras=
    case $1 in
        tests) packages+=("${TEST_PACKAGES[@]}") extras=test,train ;;
        bundle) packages+=(binutils) extras=bundle ;;
    esac
    if has_nvidia_card; then extras+=${extras:+,}cuda; fi
    make_environment
    install_system_packages "${packages[@]}"
    install_dependencies "${extras:+[$extras]}"
}
