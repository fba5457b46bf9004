#!/usr/bin/env bash
# Compiles the binaries' source of a released commit against today's crates, which must still offer all that it uses.
# Usage: test-released.sh [COMMIT]
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive HEAD | tar -x -C "$work" --anchored --exclude=src
git archive "${1:-1303f59}" src | tar -x -C "$work"
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target} cargo check --locked --bins --manifest-path "$work/Cargo.toml"
