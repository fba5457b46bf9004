#!/usr/bin/env bash
# Runs NEW against the baseline OLD as ci/gate.sh does, once for each random seed, and says when each regression came.
# The output folders stay in FOLDER, since somebody must read a finding to tell whether it is the known bug.
# OLD may be NEW itself. With BREAK set to a script of sed, NEW gets each program changed by that.
# Usage: gate.sh ANALYZER NEW OLD FOLDER [RANDOM_SEED...]
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

analyzer=$1 new=$2 old=$3 folder=$4
shift 4
[ $# -gt 0 ] || set -- 1 2 3 4 5
mkdir "$folder"

if [ -n "${BREAK:-}" ]; then
  printf '#!/bin/sh\n[ ! -e input.c ] || sed -i %s input.c\nexec %s "$@"\n' "${BREAK@Q}" "${new@Q}" >"$folder/broken"
  chmod +x "$folder/broken"
  new=$(realpath "$folder/broken")
fi

for random_seed in "$@"; do
  status=0 started=$(date +%s)
  "$sherlock" -t "$analyzer" --bin "$new" --baseline "$old" -c -q -s "$random_seed" -j "${JOBS:-2}" \
    --coverage "${COVERAGE:-guide}" --time "${TIME:-2m}" --out "$folder/$random_seed" >/dev/null || status=$?
  echo "random seed $random_seed: exit code $status"
  { grep -h ' regression.* in ' "$folder/$random_seed"/campaigns/*/log || true; } | while read -r time _ message; do
    echo "  $(($(date -d "$time" +%s) - started)) s: $message"
  done
done
