#!/usr/bin/env bash
# Scores Codewake's graph of each checkout against Go's own type checker, and fails below the bar.
#
#   tests/go-truth/compare.sh CHECKOUT...
#
# Needs Go 1.24 or later and Python 3.11. CODEWAKE names the binary; the default is the one on PATH.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

GOROOT=$(go env GOROOT)
export GOROOT CGO_ENABLED=0 GOTOOLCHAIN=local CODEWAKE_HOME="$scratch/home"
go -C "$here" build -buildvcs=false -o "$scratch/go-truth" .

status=0
for checkout in "$@"; do
    echo "$checkout"
    "$scratch/go-truth" "$checkout" >"$scratch/truth.jsonl"
    "${CODEWAKE:-codewake}" index "$checkout" --history none --json >/dev/null
    "${CODEWAKE:-codewake}" export --repo "$checkout" --format jsonl >"$scratch/graph.jsonl"
    python3 "$here/score.py" "$scratch/truth.jsonl" "$scratch/graph.jsonl" --misses 10 || status=1
done
exit "$status"
