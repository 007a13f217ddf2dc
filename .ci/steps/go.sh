#!/usr/bin/env bash
# Lints the Go and Python tools, and scores the graph of a part of Go's own source tree.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=.ci/scoring.sh
. .ci/scoring.sh
need_go
need_pip ruff mypy griffe pytest redis:redis-py pymongo

for module in tests/go-edits tests/go-truth shared/languages/go/{signatures,tests/parses}; do
    gofmt -d "$module" | diff /dev/null -
    go -C "$module" vet .
done

mapfile -t python_files < <(git ls-files '*.py')
ruff check --no-cache "${python_files[@]}"
ruff format --no-cache --check "${python_files[@]}"
for script in "${python_files[@]}"; do
    mypy --strict --cache-dir "$scratch/mypy" "$script"
done

mkdir "$scratch/src"
for part in go.mod container database encoding go io log maps net slices sync text; do
    cp -R "$(go env GOROOT)/src/$part" "$scratch/src"
done
commit_folder "$scratch/src" "Part of Go"

CODEWAKE_GO_TREE="$scratch/src" cargo test --workspace --all-features --lib -- --ignored
CODEWAKE_GO_TREE="$(go env GOROOT)/src/" cargo test --workspace --all-features --test go -- --ignored

with_codewake tests/go-truth/compare.sh "$scratch/src"
