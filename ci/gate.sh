#!/bin/sh
# Exits 2 if NEW has a bug that OLD does not, 1 on an error, and otherwise 0. See docs/ci.md.
# Usage: gate.sh ANALYZER NEW OLD [FLAGS OF sherlock run]
# Cache .sherlock/ between runs, and publish sherlock-results/.
set -u
[ $# -ge 3 ] || { echo "usage: $0 ANALYZER NEW OLD [FLAGS OF sherlock run]" >&2; exit 1; }
analyzer=$1 new=$2 old=$3
shift 3

sherlock run --out .sherlock -t "$analyzer" --bin "$new" --baseline "$old" --continue --coverage guide --time 2m \
  --junit sherlock-results/junit.xml --markdown sherlock-results/summary.md "$@"
status=$?

[ ! -d .sherlock ] || sherlock report --out .sherlock --html sherlock-results/site --examine 0 >/dev/null
# It has a row for each iteration, and would make the cache grow without end.
[ ! -f .sherlock/out.csv ] || mv .sherlock/out.csv sherlock-results/
exit $status
