#!/usr/bin/env bash
# Tries reports as their reader would: `reports.sh OUT...`. For each finding of those output folders, it takes the
# programs and commands out of `sherlock report`, runs them in an empty folder, and checks what they print.
# KEEP names a folder in which to keep the reports. Sherlock's own reading of the output plays no part.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

[ $# -gt 0 ] || { echo "name an output folder" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

proof='SUCCESS|TRUE|: \{1\}$|is always true|Valid|Dead'
no_proof='FAILURE|UNKNOWN|FALSE|REACHABLE|: \{0|Unknown|Invalid'
alarm='VERIFICATION FAILED|eva:alarm'

# unpack REPORT: writes its programs into empty/, and beside that its commands and what it says that they print.
unpack() {
  awk '
    fence && $0 == fence { fence = ""; next }
    fence { print > file; next }
    /^`[a-z-]+\.c`:$/ { name = "empty/" substr($0, 2, length($0) - 3) }
    /^## `reproduce\.c`/ { name = "reproduce.c" }
    /^The second prints/ { quoted = "quoted-2" }
    match($0, /^```+/) {
      fence = substr($0, 1, RLENGTH); language = substr($0, RLENGTH + 1)
      file = language == "c" ? name : language == "sh" ? "commands" : language == "text" ? quoted : "/dev/null"
    }' quoted=quoted-1 "$1"
}

# about_the_line OUTPUT: what it says of the line that the report is about.
about_the_line() {
  local line
  line=$(grep -o -E '(At line|Line) [0-9]+' report.md | head -n 1 | tr -d -c 0-9)
  grep -E "\.c:$line:| line $line |\.c	$line	" "$1" || true
}

# ends_natively STATUS: whether reproduce.c, built with the report's flags, ends so.
ends_natively() {
  local flags status=0
  read -r -a flags <<<"$(sed -n -E 's/^`cc (.*)reproduce\.c -lm .*/\1/p' report.md)"
  cc -w "${flags[@]}" reproduce.c -lm -o native || return
  { ./native || status=$?; } >/dev/null 2>&1
  if [ "$1" = aborted ]; then [ "$status" = 134 ]; else [ "$status" != 134 ]; fi
}

# shows CLAIM: whether the outputs have the wrong answer.
shows() {
  case $1 in
  crash) [ "$(cat status-1)" != 0 ] && [ "$(cat status-1)" != 10 ] ;;
  missed-fault) [ "$(cat status-1)" = 0 ] && ! grep -q -E "$alarm" output-1 ;;
  false-check) grep -q -F -- "$(grep 'It warns of' report.md | cut -d '`' -f 2)" output-1 && ends_natively well ;;
  false-alarm) [[ $(about_the_line output-1) == *FAILURE* ]] && ends_natively well ;;
  contradiction | disagreement) [ "$(grep -c -E "$no_proof" output-1)" != "$(grep -c -E "$no_proof" output-2)" ] ;;
  wrong-proof)
    about_the_line output-1 >said
    if grep -q 'The output has nothing for line' report.md; then
      [ "$(cat status-1)" = 0 ] && ! grep -q -E "$no_proof|$proof" said
    else
      grep -q -E "$proof" said && ! grep -q -E "$no_proof" said
    fi && ends_natively aborted
    ;;
  *) false ;;
  esac
}

# try RECORD: prints "yes", or what is wrong with report.md.
try() {
  local number=0 command status claim
  mkdir empty
  unpack report.md
  [ -s commands ] || { echo "no-command" && return; }
  while IFS= read -r command; do
    number=$((number + 1)) status=0
    (cd empty && PATH=$(dirname "$(value program "$1")"):$PATH timeout 60 sh -c "$command") \
      >"output-$number" 2>&1 </dev/null || status=$?
    echo "$status" >"status-$number"
    touch "quoted-$number"
    # Addresses, times and paths differ from run to run.
    grep -v -E '…|0x[0-9a-f]{4}|[0-9]s$|Program arguments|working_directory|/tmp/' "quoted-$number" >stable || true
    if grep -q -v -x -F -f "output-$number" stable; then echo "prints-otherwise" && return; fi
  done <commands
  claim=$(sed -n -E '/^\[claim\]$/{n;s/ = .*//p;q}; s/^claim = "(.*)"$/\1/p' "$1")
  if shows "$claim"; then echo yes; else echo "no-$claim"; fi
}

for out in "$@"; do
  for id in $("$sherlock" summary --all --json --out "$out" | sed -n -E 's/^    "id": ([0-9]+),$/\1/p'); do
    record=$(realpath "$out/bug_files/$id/finding.toml")
    rm -rf "${work:?}/try" && mkdir "$work/try"
    "$sherlock" report --out "$out" "$id" >"$work/try/report.md" 2>/dev/null
    [ -z "${KEEP:-}" ] || install -D -m 644 "$work/try/report.md" "$KEEP/${out//\//-}-$id.md"
    shown=$(cd "$work/try" && try "$record")
    form=idiom
    if grep -q "The program is in Sherlock's harness" "$work/try/report.md"; then form=harness; fi
    longest=$(wc -L <"$work/try/commands")
    printf '%s\t%s\t%s\t%s\t%s\n' "$(value analyzer "$record")" "$out/$id" "$shown" "$form" "$longest"
  done
done | awk -F '\t' '
  $3 != "yes" || $4 != "idiom" || $5 >= 160 { print $2 ": shows the bug: " $3 ", in the " $4 ", " $5 " characters" }
  function add(row) { all[row]++; shown[row] += $3 == "yes"; idiom[row] += $4 == "idiom"; short[row] += $5 < 160 }
  function share(count, row) { return sprintf("%4d (%3.0f%%)", count, 100 * count / all[row]) }
  { add($1); add("all") }
  END {
    for (row in all)
      printf "%-14s %4d reports   show the bug %s   in idiom %s   under 160 characters %s\n", row, all[row],
        share(shown[row], row), share(idiom[row], row), share(short[row], row) | "sort"
    exit !NR || shown["all"] != NR
  }'
