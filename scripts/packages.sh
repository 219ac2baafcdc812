# shellcheck shell=bash
# Sourced by the other scripts, to install the system packages that they lack.

# need COMMAND DEBIAN_PACKAGES [FEDORA_PACKAGES [ARCH_PACKAGES [HOMEBREW_PACKAGES]]]
need() {
    command -v "$1" >/dev/null && return
    local as_root=(env) install packages
    [ "$(id -u)" = 0 ] || as_root=(sudo env)
    if command -v apt-get >/dev/null; then
        install=("${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends)
        packages=$2
    elif command -v dnf >/dev/null; then
        install=("${as_root[@]}" dnf install -y) packages=${3:-}
    elif command -v pacman >/dev/null; then
        install=("${as_root[@]}" pacman -S --needed --noconfirm) packages=${4:-}
    elif command -v brew >/dev/null; then
        install=(brew install) packages=${5:-}
    fi
    if [ -z "${packages:-}" ]; then
        echo "$1 is missing. Please install it, and run this again." >&2
        exit 1
    fi
    echo "$1 is missing, so installing: $packages" >&2
    if command -v apt-get >/dev/null; then
        "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated." >&2
    fi
    # shellcheck disable=SC2086 # The list is split on purpose.
    "${install[@]}" $packages >/dev/null
}

need cc "gcc libc6-dev" gcc gcc
need ffmpeg ffmpeg ffmpeg-free ffmpeg ffmpeg
