#!/usr/bin/env bash
# Gives closed C programs to `sherlock certify`, and holds each "defined" against a native run.
# Usage: certify.sh FILE...
# It compiles and runs the programs unconfined, so use only ones that you trust.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# natively FILE: prints the exit status and then the output, as a program that gcc has built gives them.
natively() {
  local status=0
  gcc -std=gnu11 -w -I /usr/include/csmith "$1" -o "$work/program" -lm 2>/dev/null || { echo "does not compile"; return; }
  timeout 20 "$work/program" >"$work/output" 2>/dev/null || status=$?
  echo "$status"
  cat "$work/output"
}

# interpreted: the same, from the last answer. A shell gives 134 for an abort, and 132 for a trap.
interpreted() {
  jq -j '"\(.status // if .ending == "trap" then 132 else 134 end)\n\(.output)"' "$work/answer"
}

for file in "$@"; do
  status=0
  "$sherlock" certify --json "$file" >"$work/answer" 2>/dev/null || status=$?
  if [ "$status" = 1 ]; then
    echo "refused $file"
  elif [ "$status" != 0 ]; then
    echo "$(jq -r .answer "$work/answer") $file $(jq -r .message "$work/answer")"
  elif cmp -s <(interpreted) <(natively "$file" 2>/dev/null); then
    echo "defined $file"
  else
    echo "DISAGREES $file"
  fi
done | tee "$work/results"
cut -d ' ' -f 1 "$work/results" | sort | uniq -c
