#!/usr/bin/env bash
# Runs exported tests under their projects' own harnesses: `exports.sh OUT...`. For each finding, it prints whether
# the test fails for the bug's reason, fails otherwise, or passes. Findings whose harness is not named are left out.
#
#   LIT            LLVM's lit, with FileCheck in PATH     TEST_PL   CBMC's regression/test.pl
#   GCC_TESTSUITE  GCC's gcc/testsuite; needs DejaGnu     PTESTS    ptests of Frama-C 25, built from ptests/ptests.ml
#   BUILD          the program to test, if not the one that each finding came from
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

[ $# -gt 0 ] || { echo "name an output folder" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each of these runs the test in exported/ with $program, and writes a log. Its status is the test's.

under_lit() {
  local headers
  headers=$("$program" -print-resource-dir)/include
  # These are the arguments for which Clang's own configuration has the word.
  cat >exported/lit.cfg <<END
import lit.formats, os
config.name, config.suffixes, config.test_format = "exported", [".c"], lit.formats.ShTest(False)
config.environment["PATH"] = os.environ["PATH"]
config.substitutions.append(("%clang_analyze_cc1", "$program -cc1 -internal-isystem $headers -nostdsysteminc"
                             " -analyze -analyzer-constraints=range -setup-static-analyzer"))
END
  python3 "$LIT" -v exported >log 2>&1
}

under_test_pl() {
  local status=0
  perl "$TEST_PL" -e -c "$program" exported >/dev/null 2>&1 || status=$?
  { grep -F '[FAILED]' tests.log; cat exported/test.out; } >log
  return "$status"
}

under_dejagnu() {
  mkdir -p testsuite/gcc.dg
  mv exported testsuite/gcc.dg/analyzer
  ln -s "$GCC_TESTSUITE"/{lib,config} testsuite
  cp "$GCC_TESTSUITE/gcc.dg/analyzer/analyzer.exp" testsuite/gcc.dg/analyzer
  printf 'set rootme "."\nset tmpdir "%s"\nset srcdir "%s/testsuite"\nset GCC_UNDER_TEST "%s"\n' "$PWD" "$PWD" "$program" >site.exp
  runtest --tool gcc analyzer.exp >/dev/null 2>&1 || true
  ! grep -E '^(FAIL|UNRESOLVED|ERROR)' gcc.sum >log && grep -q '^PASS' gcc.sum
}

under_ptests() {
  mkdir tests
  mv exported tests/value
  printf 'DEFAULT_SUITES=value\nTOPLEVEL_PATH=%s\nFRAMAC_SHARE=%s\n' "$program" "$("$program" -print-share-path)" >tests/ptests_config
  echo 'PLUGIN: from,inout eva,scope variadic' >tests/test_config
  "$PTESTS" -error-code >log 2>&1
}

# reason HARNESS CLAIM: a pattern for what the log has if the bug fails the test.
reason() {
  case $1/$2 in
  lit/crash) echo 'PLEASE submit a bug report' ;;
  lit/wrong-proof) echo 'expected but not seen' ;;
  lit/false-check) echo 'CHECK-NOT: excluded string found' ;;
  lit/*) echo 'Line [0-9]+: (FALSE|UNKNOWN|REACHABLE)' ;;
  test_pl/crash) echo 'invariant violation report|^(EXIT=1[23][0-9]|SIGNAL=[1-9])' ;;
  test_pl/missed-fault) echo '^VERIFICATION SUCCESSFUL$' ;;
  test_pl/false-check) echo ': FAILURE\$ \[FAILED\]' ;;
  test_pl/*) echo 'assertion.* line [0-9]+ .*\[FAILED\]' ;;
  dejagnu/crash) echo 'internal compiler error' ;;
  dejagnu/wrong-proof) echo 'test for warnings' ;;
  dejagnu/*) echo 'test for bogus messages' ;;
  ptests/crash) echo 'Unexpected code' ;;
  ptests/*) echo '^[-+<>] ?(can be false|an alarm|.*Frama_C_show_each)' ;;
  esac
}

# What a log has if the analyzer did not take the program or the options, or crashed.
broken='excess errors|^ERROR|\.c:[0-9]+:[0-9]+: error: [^C]|.(expected-)?error. diagnostics|^error: unknown|^EXIT=([^01]|1$|1[^0])|Unexpected code'

for out in "$@"; do
  for id in $("$sherlock" summary --all --json --out "$out" | sed -n -E 's/^    "id": ([0-9]+),$/\1/p'); do
    record=$out/bug_files/$id/finding.toml
    analyzer=$(value analyzer "$record") program=${BUILD:-$(value program "$record")}
    claim=$(sed -n -E '/^\[claim\]$/{n;s/ = .*//p;q}; s/^claim = "(.*)"$/\1/p' "$record")
    case $analyzer in
    clang) harness=${LIT:+lit} ;;
    cbmc | goto-analyzer) harness=${TEST_PL:+test_pl} ;;
    gcc) harness=${GCC_TESTSUITE:+dejagnu} ;;
    eva) harness=${PTESTS:+ptests} ;;
    *) harness= ;;
    esac
    [ -n "$harness" ] || continue
    rm -rf "${work:?}/try" && mkdir "$work/try"
    if ! "$sherlock" export --out "$out" "$id" --to "$work/try/exported" 2>/dev/null; then
      result="is not exported"
    elif (cd "$work/try" && "under_$harness"); then
      result=passes
    elif grep -q -E "$(reason "$harness" "$claim")" "$work/try/log" &&
      { [ "$claim" = crash ] || ! grep -q -E "$broken" "$work/try/log"; }; then
      result="fails for the bug's reason"
    else
      result="fails otherwise"
      head -n 20 "$work/try/log" >&2
    fi
    printf '%s\t%s\t%s\t%s\n' "$analyzer" "$out/$id" "$claim" "$result"
  done
done | awk -F '\t' '{ print; count[$1 ": " $4]++ } END { for (row in count) printf "%4d %s\n", count[row], row | "sort -k 2" }'
