#!/usr/bin/env bash
# Runs a guided campaign beside one that only measures its coverage, on one core each, for each random seed.
# Their output folders stay in FOLDER, since somebody must read the findings to count their causes.
# Usage: guidance.sh ANALYZER FOLDER [RANDOM_SEED...]
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

analyzer=$1 folder=$2
shift 2
[ $# -gt 0 ] || set -- 1 2 3

# campaign CORE MODE RANDOM_SEED
campaign() {
  taskset -c "$1" "$sherlock" -t "$analyzer" -c -q -j 1 -s "$3" --coverage "$2" --time "${TIME:-10m}" \
    --out "$folder/$2-$3" >/dev/null || [ $? = 2 ]
}

echo "random seed | mode | blocks seen, of all | findings | pending"
for random_seed in "$@"; do
  [ ! -e "$folder/guide-$random_seed" ] || { echo "$folder has a run with $random_seed already" >&2; exit 1; }
  campaign 0 measure "$random_seed" &
  campaign 1 guide "$random_seed"
  wait $!
  for mode in measure guide; do
    "$sherlock" whatsup --json --out "$folder/$mode-$random_seed" | jq -r --arg row "$random_seed | $mode" \
      '.campaigns[0] | "\($row) | \(.blocks_seen) \(.blocks_total) | \(.bugs) | \(.pending)"'
  done
done
