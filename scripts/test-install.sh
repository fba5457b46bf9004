#!/usr/bin/env bash
# Installs the last commit in two ways, and has each copy find a bug outside the checkout.
# Usage: test-install.sh [OPTION_FOR_CARGO_INSTALL...]
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The dependencies need not be built again.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}

finds_a_bug() {
  local status=0
  mkdir "$1/empty"
  (cd "$1/empty" && "$1/bin/sherlock" -t clang -c --until-bug --time 10m) || status=$?
  [ "$status" = 2 ] && "$1/bin/sherlock" summary --out "$1/empty" && "$1/bin/sherlock-tui" --version
}

cd "$work"
cargo install "$@" --locked --git "file://$checkout" --root from-git sherlock
finds_a_bug "$work/from-git"

git clone --quiet "$checkout" clone
(cd clone && cargo package --workspace --locked --no-verify)
version=$(from-git/bin/sherlock --version | cut -d ' ' -f 2)
siblings=()
for crate in sherlock sherlock-{config,engine,ui}; do
  tar --extract --file "$CARGO_TARGET_DIR/package/$crate-$version.crate"
  [ "$crate" = sherlock ] || siblings+=(--config "patch.crates-io.$crate.path='$work/$crate-$version'")
done
rm -rf clone
cargo install "$@" --path "sherlock-$version" --root from-packages "${siblings[@]}"
finds_a_bug "$work/from-packages"
echo "Both copies have found a bug."
