#!/usr/bin/env bash
# Runs a campaign on the seed of each known fault, and lists the findings of that fault's kind.
# Usage: grouping.sh OUT CASE_FOLDER...
# A case folder holds seed.c, and an about.toml with its analyzer, options and kind.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

out=$1
shift
for case in "$@"; do
  name=$(basename "$case")
  binary=$(value analyzer "$case/about.toml")
  kind=$(value kind "$case/about.toml")
  analyzer=(-t "$binary")
  [ "$binary" != cbmc-5.12 ] || analyzer=(-t cbmc --bin "$binary")
  "$sherlock" "${analyzer[@]}" -o "$(value options "$case/about.toml")" -s 1 -c -j 1 --time "${TIME:-60s}" \
    --out "$out/$name" "$case/seed.c" >/dev/null 2>&1 || [ $? = 2 ] || { echo "$name: cannot run"; continue; }
  found=$("$sherlock" summary --out "$out/$name" | awk -v kind="$kind" '$2 == kind')
  echo "$name: $(grep -c . <<<"$found" || true) of kind $kind"
  [ -z "$found" ] || echo "$found"
done
