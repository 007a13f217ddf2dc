# shellcheck shell=bash
# Source this file, from the root, in a step that scores Codewake on somebody else's code.
# It gives the step a folder, $scratch, that is removed at its end.

# shellcheck source=.ci/tools.sh
. .ci/tools.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A Go that stays off the network.
need_go() {
    need_conda go-nocgo
    export CGO_ENABLED=0 GOTOOLCHAIN=local GOPROXY=off
    go telemetry off
}

# Makes FOLDER a repository whose one commit, with MESSAGE, holds all its files.
commit_folder() {
    git -C "$1" init --quiet
    git -C "$1" add .
    git -C "$1" -c user.name=ci -c user.email=ci@localhost commit --quiet --message "$2"
}

# Builds the binary, and runs COMMAND... with CODEWAKE naming it.
with_codewake() {
    cargo build --workspace --all-features --bins --tests
    CODEWAKE=${CARGO_TARGET_DIR:-$PWD/target}/debug/codewake "$@"
}
