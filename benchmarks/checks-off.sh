#!/usr/bin/env bash
# Switches off each check that CBMC or Eva claims, with a wrapper. Says whether calibration then fails, and how soon a
# campaign without calibration and without seeds, on one core, lists a missed alarm of that property.
# Usage: checks-off.sh cbmc|eva
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

analyzer=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$sherlock" doctor --json "$analyzer" >"$work/doctor"
real=$(value program "$work/doctor")

# Each row is a property, and a pattern for the alarms that the wrapper takes away. Few checks have a switch of their own.
# Where one check serves several properties, the others follow the first, and a missed alarm of any of them counts.
cbmc_checks='division-by-zero division by zero
signed-overflow overflow on signed (\S+|unary minus) in|signed mod
shift undefined-shift
float-to-integer overflow on float to
integer-conversion overflow on \w+ (to \w+ )?type conversion
float-overflow overflow on floating-point
out-of-bounds|out-of-member bound|region
out-of-member|out-of-bounds array_bounds
null-access pointer NULL
use-after-free deallocated
double-free double free|free argument
leak memory-leak'
eva_checks='division-by-zero division_by_zero
signed-overflow signed_overflow
shift shift
float-to-integer float_to_int
integer-conversion signed_downcast
float-overflow is_nan_or_infinite
out-of-bounds|out-of-member|null-access index_bound|mem_access
out-of-member|out-of-bounds index_bound
null-access|out-of-bounds mem_access
use-after-free|double-free dangling_pointer
double-free|use-after-free dangling_pointer
unset-read initialization'

cat >"$work/cbmc" <<'END'
#!/bin/sh
[ -e input.c ] || exec "$REAL" "$@"
"$REAL" "$@" >output 2>&1
grep -q '^VERIFICATION' output || { cat output; exit 6; }
# An access through null also fails the other checks of that pointer, on the same line.
[ "$ALARMS" != 'pointer NULL' ] || ALARMS="$(sed -n 's/.*\(line [0-9]* dereference\).*pointer NULL.*: FAILURE$/\1|/p' output | tr -d '\n')$ALARMS"
grep -vE "($ALARMS).*: FAILURE$|^VERIFICATION" output | tee kept
if grep -q ': FAILURE$' kept; then echo 'VERIFICATION FAILED'; else echo 'VERIFICATION SUCCESSFUL'; fi
END
cat >"$work/eva" <<'END'
#!/bin/sh
[ -e input.c ] || exec "$REAL" "$@"
"$REAL" "$@" >output 2>&1 || { cat output; exit 1; }
grep -v '^\[eva:alarm\]' output
sed -i -E "/($ALARMS)\t/d" report.csv
END
chmod +x "$work/cbmc" "$work/eva"

# seconds_to_a_finding PROPERTIES: also prints the finding's property.
seconds_to_a_finding() {
  local folder=$work/${1%%|*} started=$SECONDS run found seconds=none
  "$sherlock" -t "$analyzer" --bin "$work/$analyzer" --skip-calibration -s "${RANDOM_SEED:-1}" -c -j 1 -q --time 30 \
    --out "$folder" >/dev/null 2>&1 &
  run=$!
  while kill -0 "$run" 2>/dev/null && [ "$seconds" = none ]; do
    sleep 0.25
    ! found=$(grep -Ehsm 1 "^missed-fault = \"($1)\"" "$folder"/bug_files/[1-9]*/finding.toml) ||
      seconds="$((SECONDS - started)) ${found##* }"
  done
  kill "$run" 2>/dev/null || true
  wait "$run" || true
  echo "$seconds"
}

checks=$cbmc_checks
[ "$analyzer" = cbmc ] || checks=$eva_checks
echo "property | calibration | seconds to the finding | its property"
while read -r property alarms; do
  export REAL=$real ALARMS=$alarms
  calibration=passes
  "$sherlock" -t "$analyzer" --bin "$work/$analyzer" -b 1 -1 --out "$work/calibration" "$here/../testfiles/loops/euclid.c" \
    >"$work/said" 2>&1 </dev/null || true
  ! grep -q 'failed its calibration' "$work/said" || calibration=fails
  echo "${property%%|*} $calibration $(seconds_to_a_finding "$property" </dev/null)"
done <<<"$checks"
