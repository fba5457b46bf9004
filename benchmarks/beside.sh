#!/usr/bin/env bash
# Runs this build beside another at the same time, on a core each, and swaps the cores in each round.
# Usage: beside.sh OTHER_SHERLOCK
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

declare -A builds=([this]=$sherlock [other]=$1)
seeds=$here/../testfiles
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# both MEASURE ROUND ARGUMENT...: appends what MEASURE prints for each build to $work/MEASURE.BUILD.
both() {
  local measure=$1 round=$2 core=$2 name
  shift 2
  for name in this other; do
    rm -rf "${work:?}/$name"
    core=$(((core + 1) % 2))
    "$measure" "$core" "${builds[$name]}" "$work/$name" -q -j 1 -s "$round" -o '' "$@" >>"$work/$measure.$name" &
  done
  wait
}

run() { taskset -c "$1" "$2" --out "$3" "${@:4}" >/dev/null || [ $? = 2 ]; }

verdicts_a_second() {
  run "$@" -c --time "${TIME:-30}"
  "$2" whatsup --json --out "$3" >"$3/status"
  echo $(($(value verdicts "$3/status") / ${TIME:-30}))
}

seconds_to_a_finding() {
  local started=$EPOCHREALTIME
  run "$@" -b 100
  [ ! -e "$3/bug_files/1" ] || awk "BEGIN { printf \"%.1f\n\", $EPOCHREALTIME - $started }"
}

for round in 1 2 3 4; do
  both verdicts_a_second "$round" -t cbmc "$seeds"/{casts/sign_extend,arrays/prefix_sums,integers/days_in_month}.c
done
for round in 1 2 3; do
  for seed in casts/narrow_reading bitfields/packed_date pointers/patch_byte; do
    both seconds_to_a_finding "$round" -t clang "$seeds/$seed.c"
  done
done
for measure in verdicts_a_second seconds_to_a_finding; do
  for name in this other; do
    echo "$measure, $name: a median of $(median 1 <"$work/$measure.$name") from $(xargs <"$work/$measure.$name")"
  done
done

# The last run has left a finding to copy.
for count in 1000 10000; do
  for id in $(seq 2 "$count"); do
    [ -e "$work/this/bug_files/$id" ] || cp -al "$work/this/bug_files/1" "$work/this/bug_files/$id"
  done
  for _ in 1 2 3 4 5; do
    started=$EPOCHREALTIME
    "$sherlock" summary --json --out "$work/this" >/dev/null
    awk "BEGIN { printf \"%.3f\n\", $EPOCHREALTIME - $started }"
  done | echo "$count findings: summary --json answers in a median of $(median 1) s"
done
