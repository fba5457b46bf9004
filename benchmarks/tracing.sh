#!/usr/bin/env bash
# Puts the same generated programs to an analyzer with and without coverage, at once and on one core each.
# Compares what it answers, and how long it takes once the first fifth has warmed the coverage up.
# Usage: tracing.sh ANALYZER [PROGRAMS]
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

analyzer=$1 programs=${2:-1000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$sherlock" generate -s 1 --count "$programs" "$work/seeds" >/dev/null

# campaign CORE MODE. The second iteration of a seed has some 30 assertions, made from the answer to the first.
campaign() {
  taskset -c "$1" "$sherlock" -t "$analyzer" -q -j 1 -s 1 -1 -b 2 -w 20 --no-witnesses --coverage "$2" \
    --out "$work/$2" "$work/seeds" >/dev/null 2>&1 || [ $? = 2 ]
}
campaign 0 off &
campaign 1 measure
wait $!
"$sherlock" whatsup --json --out "$work/measure" | jq -e '.campaigns[0].blocks_seen > 0' >/dev/null ||
  { echo "$analyzer has no coverage here" >&2; exit 1; }

# The columns are the file, the iteration, its failing assertions, its assertions, its time, its admission and its outcome.
awk -F, -v cold=$((programs * 2 / 5)) '
  FNR == 1 { next }
  { key = $2 " " $7; answer = $8 " " $9 " " $14 " " $17 }
  NR == FNR { plain[key] = answer; time[key] = $11; untraced++; next }
  { execs++; if (plain[key] != answer) { differing++; print "differs: " key ": " plain[key] ", and traced " answer } }
  FNR > cold && key in time { without += time[key]; with += $11; warm++ }
  END { printf "%d execs beside %d untraced, %d answered otherwise; warm, %.1f ms without coverage and %.1f ms with it: %+.1f%%\n",
    execs, untraced, differing, 1000 * without / warm, 1000 * with / warm, 100 * (with / without - 1) }
' "$work/off/out.csv" "$work/measure/out.csv"
