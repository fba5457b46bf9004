#!/usr/bin/env bash
# Sends job arrays to a real one-node Slurm, which runs in namespaces of its own and ends with this script.
# Usage, as root: test-slurm.sh SHERLOCK
set -euo pipefail

sherlock=$(realpath "$1")
[ "${2:-}" = inside ] || exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0" "$sherlock" inside

work=$(mktemp -d)
chmod 755 "$work"
finish() {
  [ $? = 0 ] || tail -n 30 "$work"/*.log "$work"/project/*/arrays/*/*.log "$work"/project/*/campaigns/*/log >&2 || true
  rm -rf "$work"
}
trap finish EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# wait_until WHAT COMMAND...: patient enough for any machine.
wait_until() {
  for _ in $(seq 1200); do
    if "${@:2}" >/dev/null 2>&1; then return; fi
    sleep 0.2
  done
  fail "waited in vain until $1"
}

start_slurm() {
  hostname node
  ip link set lo up
  # Names do not resolve while the only address is the usual one.
  ip address add 127.0.0.2/8 dev lo
  mkdir "$work/state" "$work/spool"
  export SLURM_CONF=$work/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=$work/munge.sock,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node NodeAddr=127.0.0.1 CPUs=4 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES State=UP
END
  echo "127.0.0.1 localhost node" >"$work/hosts"
  mount --bind "$work/hosts" /etc/hosts
  mungekey --create --keyfile "$work/munge.key"
  munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.sock" \
    --pid-file "$work/munged.pid" --seed-file "$work/munge.seed" >"$work/munged.log" 2>&1 &
  wait_until "munge listens" test -S "$work/munge.sock"
  slurmctld -D -c >"$work/slurmctld.log" 2>&1 &
  slurmd -D >"$work/slurmd.log" 2>&1 &
  wait_until "the node is idle" is_idle
}

is_idle() { [ "$(sinfo --noheader --format %t)" = idle ]; }
is_queue_empty() { [ -z "$(squeue --noheader)" ]; }
whole() { "$sherlock" whatsup --json --out "$out" | jq --exit-status "$1"; }
findings() { "$sherlock" summary --json --out "$out" | jq --exit-status "$1"; }
expect() { "${@:2}" >/dev/null || fail "$1"; }
submit() { "$sherlock" submit --out "$out" -t clang -o '' -c -w 60 seeds "$@" | sed -n 's/^Submitted job \([0-9]*\).*/\1/p'; }

start_slurm
mkdir -p "$work/project/seeds"
cd "$work/project"
# Every task gets two seeds, each with the same conversion that Clang forgets.
for seed in 0 1 2 3 4 5 6 7; do
  cat >"seeds/$seed.c" <<END
int __VERIFIER_nondet_int(void);
int main(void) {
  int wide = __VERIFIER_nondet_int();
  if (wide < 10$seed || wide > 200)
    return 0;
  signed char low = wide;
  if (low < 0)
    return 1;
}
END
done

echo "An array of 4 tasks: one is cancelled, one requeued, and then the whole is stopped."
out="the user's \$out"
job=$(submit --tasks 4 --time 10m -s 1 --partition=main --comment 'a "b" #c')
expect "sbatch gets the user's options" grep -F 'a "b" #c' <(squeue --noheader --format %k)
wait_until "every task has hit a bug" whole '[.campaigns[] | select(.bugs > 0)] | length == 4'
scancel "${job}_1"
wait_until "the cancelled task has ended in order" whole '.campaigns[1].state == "stopped"'
execs=$(whole '.campaigns[2].execs')
scontrol requeue "${job}_2"
wait_until "the requeued task may start" scontrol update "JobId=${job}_2" StartTime=now
wait_until "it has gone on from its counts" whole ".campaigns[2] | .resumed_at and .execs > $execs and .bugs > 0"
"$sherlock" whatsup --out "$out"
"$sherlock" whatsup --stop --out "$out"
wait_until "the queue is empty" is_queue_empty

expect "the four have stopped" whole '[.campaigns[].state] == ["stopped", "stopped", "stopped", "stopped"]'
expect "their random seeds differ" whole '[.campaigns[].random_seed] | unique | length == 4'
expect "the seeds add up" whole '.totals.seeds_total == 8'
expect "no two have the same seed" test -z "$(jq -r '.seeds[].path' "$out"/campaigns/*/seeds.json | sort | uniq -d)"
expect "the iterations have their rows, but for those cut off in a trial" whole "[.campaigns[].iterations] | add - $(cat "$out"/campaigns/*/out.csv | grep -c '^seeds,') | fabs <= 10"
expect "ids count from 1" findings '[.[].id] | sort == [range(1; length + 1)]'
expect "no bug is listed twice" findings 'map(select(.reduced) | [.kind, .signature]) | length == (unique | length)'
hit_by_several=$(cat "$out"/campaigns/*/hits.json | jq --slurp '[.[].hits | keys[]] | group_by(.) | map(length) | max')
expect "one finding stands for several tasks' hits" test "$hit_by_several" -gt 1
expect "no hit is lost" findings "map(.hits) | add == $(cat "$out"/campaigns/*/hits.json | jq --slurp '[.[].hits[]] | add')"
expect "every finding is whole and true" "$sherlock" check clang "$out/bug_files"
"$sherlock" summary --out "$out"

echo "An array that ends by itself, of tasks that must wait for each other, sent with a quiet sbatch."
out=second
job=$(submit --tasks 2 --time 10m -1 -b 1 --exclusive --bin clang@latest -- -Q)
wait_until "the queue is empty" is_queue_empty
expect "both have finished" whole '[.campaigns[].state] == ["finished", "finished"] and .totals.seeds_visited == 8'
expect "they test the newest release" whole '[.campaigns[].version | split(".")[0] | tonumber] | min >= 20'
expect "Slurm takes both for a success" test "$(squeue --noheader --states CD --array --jobs "$job" | wc -l)" = 2
echo "Slurm: all is well."
