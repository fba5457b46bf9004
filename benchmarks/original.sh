#!/usr/bin/env bash
# Runs Sherlock and the original tool side by side against CBMC, on one core each, and counts the distinct
# assertions on which each gets a verdict in a second. Only those count that some execution reaches.
# Usage: original.sh ORIGINAL_FOLDER [SEED...]
# Without seeds, it draws ten of the built-in ones; DRAW=N draws others.
# The original empties /tmp/esbmc* and writes into its own folder: give a copy without that line.
# It needs cbmc in PATH, jq, bc, and Python with pycparser 2.21 and pycparser_fake_libc.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

original=$(cd "$1" && pwd)
shift
! grep -q 'rm -rf /tmp' "$original/sherlock.sh" || { echo "take the rm -rf of /tmp/esbmc* out of $original/sherlock.sh" >&2; exit 1; }
seeds=("$@")
[ $# -gt 0 ] || mapfile -t seeds < <(find "$here/../testfiles" -name '*.c' | shuffled "${DRAW:-1}" | sed -n 1,10p)
seconds=${TIME:-30}
options='--unwind 8 --no-standard-checks'
cbmc=$(command -v cbmc)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# keep_inputs SIDE FILE READY: a cbmc that keeps each input that it has answered, once the path READY is there.
keep_inputs() {
  mkdir -p "$work/$1"
  cat >"$work/$1/cbmc" <<EOF
#!/bin/bash
"$cbmc" "\$@"
status=\$?
[[ \$status =~ ^1?0$ && -e "$3" ]] && echo "\$(<"$2")" >"$work/$1/inputs/\$EPOCHREALTIME.c"
exit \$status
EOF
  chmod +x "$work/$1/cbmc"
}
# shellcheck disable=SC2016 # the wrapper expands it
keep_inputs theirs '${*: -1}' "$work"
# What Sherlock asks before its campaign has a folder is only calibration.
keep_inputs ours input.c "$work/out/campaigns"

# reached FILE MARK: the inserted assertions that some execution reaches, each with the line of the seed after it.
reached() {
  # shellcheck disable=SC2086 # the options are several words
  { "$cbmc" $options --cover assertion --no-unwinding-assertions "$1" 2>/dev/null || true; } |
    sed -n -E 's/^\[.*line ([0-9]+) .*: SATISFIED$/\1/p' |
    awk -v mark="$2" 'FILENAME == "-" { is_reached[$1]; next }
      { gsub(/^[ \t]+|[ \t]+$/, "") }
      $0 ~ "assert.*" mark { if (FNR in is_reached) waiting[++count] = $0; next }
      /^__CPROVER_assume|i_code/ || /^[{}]?$/ { next }
      { for (; count > 0; count--) print waiting[count], $0 }
      END { for (; count > 0; count--) print waiting[count] }' - "$1"
}

# counts SIDE MARK: its execs, its verdicts, and its distinct ones.
counts() {
  local inputs=("$work/$1"/inputs/*.c) input
  for input in "${inputs[@]}"; do reached "$input" "$2"; done >"$work/$1/reached"
  echo "${#inputs[@]} $(wc -l <"$work/$1/reached") $(sort -u "$work/$1/reached" | wc -l)"
}

echo "seed | the original's execs, verdicts and distinct ones a second | Sherlock's | ratio of the distinct ones"
for seed in "${seeds[@]}"; do
  rm -rf "$work"/*/inputs "$work/out" "$original/out.csv"
  mkdir "$work"/{ours,theirs}/inputs
  PATH=$work/theirs:$PATH taskset -c 0 timeout "$seconds" "$original/sherlock.sh" -t cbmc -s 1 -c -o "$options" "$(realpath "$seed")" >/dev/null 2>&1 &
  taskset -c 1 "$sherlock" -t cbmc --bin "$work/ours/cbmc" -s 1 -c -j 1 -o "--unwind 8" --time "$seconds" --out "$work/out" "$seed" >/dev/null 2>&1 || [ $? = 2 ]
  wait || true
  counts theirs i_code >"$work/theirs/counts" &
  counts ours '"question"' >"$work/ours/counts"
  wait
  echo "$(basename "$seed") $(<"$work/theirs/counts") $(<"$work/ours/counts")"
done | awk -v time="$seconds" '
  $4 == 0 { printf "%s | no verdict | %.1f %.0f %.0f |\n", $1, $5 / time, $6 / time, $7 / time; next }
  { ratio = $7 / $4; logs += log(ratio); if (!seeds++ || ratio < least) least = ratio
    printf "%s | %.1f %.1f %.1f | %.1f %.0f %.0f | %.0f\n", $1, $2 / time, $3 / time, $4 / time, $5 / time, $6 / time, $7 / time, ratio }
  END { if (seeds) printf "geometric mean %.0f, least %.0f, over %d seeds\n", exp(logs / seeds), least, seeds }'
