#!/usr/bin/env bash
# The shared back end: lints what deploys it, then tests it against real servers.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=.ci/tools.sh
. .ci/tools.sh
need_conda redis-server mongodb minio-server actionlint shellcheck
need_pip cargo-lambda cfn-lint

export AWS_EC2_METADATA_DISABLED=true

cfn-lint infra/template.yaml
actionlint .github/workflows/*.yml
shellcheck --external-sources .ci/run .ci/*.sh .ci/steps/*.sh infra/*.sh \
    packaging/*.sh packaging/*/*.sh packaging/npm/bin/codewake tests/*/*.sh

if cargo tree -p codewake --edges normal --prefix none | grep -E '^(aws-(config|sdk)|lambda_|mongodb|redis)'; then
    echo "the default build of codewake must compile none of these" >&2
    exit 1
fi

# With the same packages and features every time, nothing is compiled twice.
everything=(--workspace --all-features)
cargo build "${everything[@]}" --bins --tests --example crashing-parser

cargo test "${everything[@]}" --bin codewake-bridge
infra/local.sh run cargo test "${everything[@]}" --test stores -- --ignored
CODEWAKE_LOCAL_TLS=1 infra/local.sh run cargo test "${everything[@]}" --test stores -- --ignored

# These mostly wait, for a timeout or a takeover.
cargo test "${everything[@]}" --test stack -- --ignored --test-threads 4
