#!/usr/bin/env bash
# Times a campaign on the seed of each known fault, on one core, to its first finding of that fault's kind.
# Usage: known-bugs.sh CASE_FOLDER...
# A case folder holds seed.c, and an about.toml with its analyzer, options and kind.
# MODES and RANDOM_SEEDS choose what is run, HITS_ONLY=1 does not wait for reductions, and OUT keeps the output folders.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

out=${OUT:-$(mktemp -d)}
mkdir -p "$out"
[ -n "${OUT:-}" ] || trap 'rm -rf "$out"' EXIT
results=$(mktemp -p "$out")

# first_finding FOLDER KIND: the finding.toml of the first reduced finding of that kind, if there is one.
first_finding() {
  local record
  for record in "$1"/bug_files/*/finding.toml; do
    if grep -qs "^kind = \"$2\"" "$record" && grep -qs '^reduced = true' "$record"; then
      echo "$record"
      return
    fi
  done
}

# measure CASE MODE RANDOM_SEED: prints the seconds and iterations to the hit, and the seconds and execs to its finding.
measure() {
  local folder binary limit=20 flags started run hit hit_at record=''
  folder=$out/$(basename "$1")-$2-$3
  binary=$(value analyzer "$1/about.toml")
  flags=(-t "${binary%-5.12}" -o "$(value options "$1/about.toml")" -s "$3" -c -j 1 -q --out "$folder")
  [ "$binary" != cbmc-5.12 ] || flags+=(--bin "$binary")
  # A case of one release names it, as in `bin = "clang-21"`.
  binary=$(value bin "$1/about.toml")
  [ -z "$binary" ] || flags+=(--bin "${binary/-/@}")
  case $2 in
  interrogate) limit=60 ;;
  no-witnesses) flags+=(--no-witnesses) ;;
  *) flags+=(--strategy "$2") ;;
  esac
  local kind
  kind=$(value kind "$1/about.toml")
  started=$EPOCHREALTIME
  "$sherlock" "${flags[@]}" --time "$limit" "$1/seed.c" >/dev/null 2>&1 &
  run=$!
  while kill -0 "$run" 2>/dev/null && [ -z "$record" ]; do
    sleep 0.25
    record=$(first_finding "$folder" "$kind")
    [ -z "${HITS_ONLY:-}" ] || ! grep -qs "confirmed a $kind hit" "$folder"/campaigns/*/log || break
  done
  kill "$run" 2>/dev/null || true
  wait "$run" || true
  [ -d "$folder/campaigns" ] || { echo "cannot run"; return; }
  hit=$(grep -m 1 "confirmed a $kind hit" "$folder"/campaigns/*/log) || { echo "none"; return; }
  hit_at=$(date -d "${hit%% *}" +%s.%N)
  "$sherlock" whatsup --json --out "$folder" >"$folder/status"
  awk -F , -v started="$started" -v begun="$(value started_at "$folder/status")" -v hit="$hit_at" \
    'NR > 1 && begun + $12 <= hit { iterations++ } END { printf "%.1f %d ", hit - started, iterations }' "$folder/out.csv"
  [ -n "$record" ] || { echo "- - not reduced"; return; }
  echo "$(awk -v started="$started" "BEGIN { printf \"%.1f\", $(date -r "$record" +%s.%N) - started }")" \
    "$(value execs "$folder/status") $(value signature "$record")"
}

echo "case kind mode random-seed | seconds and iterations to the hit | seconds and execs to the finding | signature"
for mode in ${MODES:-interrogate mt mt-vr no-witnesses}; do
  for case in "$@"; do
    for random_seed in ${RANDOM_SEEDS:-1 2 3}; do
      echo "$(basename "$case") $(value kind "$case/about.toml") $mode $random_seed $(measure "$case" "$mode" "$random_seed")" |
        tee -a "$results"
    done
  done
done

for mode in ${MODES:-interrogate mt mt-vr no-witnesses}; do
  awk -v mode="$mode" '$3 == mode && $5 != "cannot"' "$results" >"$results.runs"
  awk '$5 != "none"' "$results.runs" >"$results.found"
  awk '$7 != "-"' "$results.found" >"$results.reduced"
  reduced=", and its finding after $(median 7 <"$results.reduced") s and $(median 8 <"$results.reduced") execs"
  [ -s "$results.reduced" ] || reduced=
  echo "$mode: $(wc -l <"$results.found") of $(wc -l <"$results.runs") runs found it; of those, the median hit came after" \
    "$(median 5 <"$results.found") s and $(median 6 <"$results.found") iterations$reduced"
done
