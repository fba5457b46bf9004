#!/usr/bin/env bash
# Reduces real hits afresh on one core, and verifies each result.
# Usage: reduction.sh built-in|creduce-alone|creduce|cvise HIT_FOLDER...
# A hit folder is a bug_files/<id>/original or a campaigns/<task>/pending/<n>.
# LIMIT interrupts each reduction after that many seconds.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

case $1 in
built-in) how=() ;;
creduce-alone) how=(--with creduce --alone) ;;
*) how=(--with "$1") ;;
esac
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# reproduces FOLDER: under both compilers, its assertion fails and no sanitizer speaks.
reproduces() {
  for compiler in gcc clang; do
    "$compiler" -w -fsanitize=address,undefined "$1/reproduce.c" -lm -o "$work/a.out" || return
    ("$work/a.out" || true) >"$work/said" 2>&1
    grep -q Assertion "$work/said" && ! grep -q -e Sanitizer -e 'runtime error' "$work/said" || return
  done
}

row='%-14s %-12s %6s %6s %6s %7s %-5s %-9s %s\n'
# shellcheck disable=SC2059
printf "$row" analyzer kind before after execs cpu_s ended verified seed
for hit in "$@"; do
  finding=$work/out/bug_files/1
  rm -rf "$work/out" && mkdir -p "$finding" && cp "$hit"/*.* "$hit/command" "$finding"
  TIMEFORMAT='%U %S'
  ended=yes
  { time timeout -s INT "${LIMIT:-0}" "$sherlock" min 1 "${how[@]}" -j 1 --json --out "$work/out" \
    >"$work/result" 2>/dev/null || ended=$?; } 2>"$work/time"
  [ "$ended" != 124 ] || ended=no
  analyzer=$(value analyzer "$finding/finding.toml")
  kind=$(value kind "$finding/finding.toml")
  verified=no
  if "$sherlock" check "$analyzer" "$finding" >/dev/null && { [ "$kind" != soundness ] || reproduces "$finding"; }; then
    verified=yes
  fi
  # shellcheck disable=SC2059
  printf "$row" "$analyzer" "$kind" "$(value lines_before "$work/result")" "$(value lines "$work/result")" \
    "$(value execs "$work/result")" "$(awk '{ printf "%.1f", $1 + $2 }' "$work/time")" "$ended" "$verified" \
    "$(value seed "$finding/finding.toml" | sed 's|.*testfiles/||')"
done | tee "$work/rows"

for analyzer in $(cut -d ' ' -f 1 "$work/rows" | sort -u) ''; do
  grep "^$analyzer" "$work/rows" >"$work/some"
  echo "median of $(wc -l <"$work/some") for ${analyzer:-all}: $(median 3 <"$work/some") to $(median 4 <"$work/some") lines," \
    "$(median 5 <"$work/some") execs, $(median 6 <"$work/some") s"
done
