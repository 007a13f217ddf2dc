#!/usr/bin/env bash
# Scores test selection against per-test coverage on some packages of Go's own library.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=.ci/scoring.sh
. .ci/scoring.sh
need_go

# The tests of these packages are inside them and import nothing internal, so they run as a module.
for package in container/list encoding/csv text/scanner text/template/parse; do
    cp -R "$(go env GOROOT)/src/$package" "$scratch"
done
chmod -R u+w "$scratch"
rm "$scratch"/*/example_test.go
go -C "$scratch" mod init example.com/sample
commit_folder "$scratch" "Part of Go"

with_codewake python3 tests/coverage/score.py "$scratch"
