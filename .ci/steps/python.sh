#!/usr/bin/env bash
# Scores the graph of the source that Click publishes against pyright.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=.ci/scoring.sh
. .ci/scoring.sh
need_apt nodejs:node npm

npm install --prefix "$scratch/pyright" --ignore-scripts --no-audit --no-fund pyright@1.1.414
export PATH="$scratch/pyright/node_modules/.bin:$PATH"

python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --no-deps --no-compile --target "$scratch/click" click==8.1.8
commit_folder "$scratch/click" "Click"

with_codewake tests/truth/compare.sh python "$scratch/click"
