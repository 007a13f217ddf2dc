#!/usr/bin/env bash
# Lints the TypeScript tools, and scores the graph of the source that RxJS publishes.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=.ci/scoring.sh
. .ci/scoring.sh
need_apt nodejs:node npm

tools=tests/truth/typescript
language=shared/languages/typescript

npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund
npm run --prefix "$tools" check
node "$language/signatures/signatures.mjs" "$tools" | diff "$language/src/stdlib/signatures.txt" -

cp -R "$tools/node_modules/rxjs/src" "$scratch/src"
commit_folder "$scratch/src" "RxJS"

with_codewake tests/truth/compare.sh typescript "$scratch/src"
