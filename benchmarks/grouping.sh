#!/usr/bin/env bash
# Scores the grouping of a labelled set: `grouping.sh PART [OUT]`, where PART is tuning or kept-out.
# It merges benchmarks/causes/PART into OUT, which it keeps, and compares the findings with the labels in PART.csv.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

part=${1:?name a part: tuning or kept-out}
out=${2:-$(mktemp -d)}
[ $# -gt 1 ] || trap 'rm -rf "$out"' EXIT
set=$here/causes/$part

# score NAME: reads lines of "example<TAB>group". Two examples are a pair only if they are of one analyzer and version.
score() {
  awk -F '\t' -v name="$1" '
    FILENAME == ARGV[1] { scope[$1] = $2; analyzer[$1] = $3; cause[$1] = $4; next }
    $1 in cause { group[$1] = $2 }
    function count(what, example) { pairs[what, "all"]++; pairs[what, analyzer[example]]++ }
    function share(what, row) { return pairs[what, row] ? sprintf("%.2f", pairs["both", row] / pairs[what, row]) : "-" }
    END {
      for (one in cause) {
        if (!(one in group)) { print one " is in no group" >"/dev/stderr"; exit 1 }
        examples["all"]++; examples[analyzer[one]]++
        for (other in cause) {
          if (one >= other || scope[one] != scope[other]) continue
          if (cause[one] == cause[other]) count("labelled", one)
          if (group[one] == group[other]) count("grouped", one)
          if (cause[one] == cause[other] && group[one] == group[other]) count("both", one)
        }
      }
      for (row in examples)
        printf "%-10s %-14s %3d examples %4d pairs   precision %-4s   recall %s\n", name, row, examples[row],
          pairs["labelled", row], share("grouped", row), share("labelled", row) | "sort"
    }' <(labels) -
}

labels() {
  tail -n +2 "$set.csv" | while IFS=, read -r example cause; do
    record=$set/$example/finding.toml
    printf '%s\t%s\t%s\t%s\n' "$example" "$(value analyzer "$record") $(value version "$record")" "$(value analyzer "$record")" "$cause"
  done
}

for record in "$set"/*/finding.toml; do
  printf '%s\t%s\n' "$(value seed "$record")" "$(grep -E '^(kind|signature) = ' "$record" | tr '\n' ' ')"
done | score signature

"$sherlock" merge --out "$out" "$set" >/dev/null
"$sherlock" summary --all --json --out "$out" |
  awk -F '"' '$2 == "id" { id = $3 } $2 == "seed" { seeds[++count] = $4 }
    /^  }/ { for (; count; count--) print seeds[count] "\t" id }' | score cause
