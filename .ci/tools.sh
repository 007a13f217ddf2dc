# shellcheck shell=bash
# Source this file to install missing tools on demand. Nothing is installed for a tool
# that is already on PATH, and only need_apt writes outside $CODEWAKE_TOOLS.

CODEWAKE_TOOLS=${CODEWAKE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/codewake/tools}
export CODEWAKE_TOOLS
export PATH="$PATH:$CODEWAKE_TOOLS/conda/bin:$CODEWAKE_TOOLS/python/bin"

# Each function takes PACKAGE or PACKAGE:COMMAND, for a command not named after its package.
missing_packages() {
    local wanted command
    for wanted in "$@"; do
        case $wanted in
            *:*) command=${wanted#*:} ;;
            go-nocgo) command=go ;;
            minio-server) command=minio ;;
            mongodb) command=mongod ;;
            *) command=${wanted%%[=<>]*} ;;
        esac
        command -v "$command" >/dev/null || echo "${wanted%%:*}"
    done
}

need_conda() {
    local missing installer action=create
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0

    installer=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "Install micromamba, or put these on PATH yourself: ${missing//$'\n'/ }" >&2
        return 1
    }
    [ ! -d "$CODEWAKE_TOOLS/conda/conda-meta" ] || action=install
    # shellcheck disable=SC2086 # one word for each package
    "$installer" "$action" --yes --quiet --prefix "$CODEWAKE_TOOLS/conda" \
        --override-channels --channel conda-forge $missing >&2
}

# A library has no command to look for: import it with $CODEWAKE_TOOLS/python/bin/python.
need_pip() {
    local missing
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0

    [ -x "$CODEWAKE_TOOLS/python/bin/pip" ] || python3 -m venv "$CODEWAKE_TOOLS/python"
    # shellcheck disable=SC2086 # one word for each package
    "$CODEWAKE_TOOLS/python/bin/pip" install --quiet $missing >&2
}

need_apt() {
    local missing as_root=()
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0

    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update --quiet >&2
    # shellcheck disable=SC2086 # one word for each package
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --quiet --no-install-recommends $missing >&2
}
