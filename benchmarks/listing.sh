#!/usr/bin/env bash
# Times confirmed hits to their listed findings, with this build and another at once, on a core each.
# Usage: listing.sh OTHER_SHERLOCK HIT_FOLDER...
# A hit folder is a bug_files/<id>/original or a campaigns/<task>/pending/<n>.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

declare -A builds=([this]=$sherlock [other]=$1)
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# list BUILD CORE HIT: prints the seconds, the execs and the lines that are left. A campaign has calibrated long before.
list() {
  local out=$work/$1
  rm -rf "$out" && mkdir -p "$out/campaigns/hit/pending/1" && cp "$3"/*.* "$3/command" "$out/campaigns/hit/pending/1"
  taskset -c "$2" "${builds[$1]}" min -j 1 --skip-calibration --json --out "$out" >"$out/result" 2>/dev/null || true
  [ "$(value id "$out/result")" != null ] || { echo "- - -"; return; }
  printf '%.1f %d %d\n' "$(value seconds "$out/result")" "$(value execs "$out/result")" "$(value lines "$out/result")"
}

echo "analyzer, kind and lines | seconds, execs and lines with this build | the same with the other"
core=0
for hit in "$@"; do
  core=$((1 - core))
  list this "$core" "$hit" >"$work/this.row" &
  list other "$((1 - core))" "$hit" >"$work/other.row"
  wait
  echo "$(value analyzer "$hit/finding.toml") $(value kind "$hit/finding.toml") $(value lines "$hit/finding.toml")" \
    "$(cat "$work/this.row") $(cat "$work/other.row")" | tee -a "$work/rows"
done
grep -v ' -' "$work/rows" >"$work/listed"
echo "medians of the $(wc -l <"$work/listed") that both have listed:" \
  "$(median 4 <"$work/listed") s, $(median 5 <"$work/listed") execs and $(median 6 <"$work/listed") lines, beside" \
  "$(median 7 <"$work/listed") s, $(median 8 <"$work/listed") execs and $(median 9 <"$work/listed") lines"
