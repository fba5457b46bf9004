#!/usr/bin/env bash
# Watches one long campaign for anything that grows, or slows down.
# Usage: soak.sh MINUTES RUN_ARGUMENT...
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

minutes=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=${OUT:-$work/out}
mkdir "$work/scratch"
TMPDIR=$work/scratch "$sherlock" -q -c --time "$((60 * minutes + 10))" --out "$out" "$@" >/dev/null &
run=$!

kilobytes() { awk -v key="$1:" '$1 == key { print $2 }' "/proc/$run/status"; }

echo "minute | MB in memory, and at most | open files, threads | MB of scratch, KB of logs |" \
  "execs a second, and ms of Sherlock's own CPU for each, in that minute"
execs=0 ticks=0 started=$SECONDS
for minute in $(seq "$minutes"); do
  sleep $((started + 60 * minute - SECONDS))
  "$sherlock" whatsup --json --out "$out" | sed -n '/"totals"/,$p' >"$work/totals"
  execs_before=$execs ticks_before=$ticks
  execs=$(value execs "$work/totals")
  ticks=$(awk '{ print $14 + $15 }' "/proc/$run/stat")
  echo "$minute $(kilobytes VmRSS) $(kilobytes VmHWM) $(find "/proc/$run/fd" -type l 2>/dev/null | wc -l) $(kilobytes Threads)" \
    "$(du -sk "$work/scratch" 2>/dev/null | cut -f 1) $(cat "$out"/campaigns/*/log* | wc -c)" |
    awk -v execs=$((execs - execs_before)) -v ms=$(((ticks - ticks_before) * 1000 / $(getconf CLK_TCK))) \
      '{ printf "%d | %.0f %.0f | %d %d | %.0f %.0f | %.1f %.1f\n", $1, $2 / 1024, $3 / 1024, $4, $5, $6 / 1024, $7 / 1024, execs / 60, ms / (execs ? execs : 1) }'
done
wait "$run" || [ $? = 2 ]
