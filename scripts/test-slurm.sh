#!/usr/bin/env bash
# Tries the Slurm scripts on a real controller and one node, which it starts on this machine and stops again.
# One shard is requeued at its time limit, another is cancelled, and a second submission finishes the count.
#
#   test-slurm.sh [N]
#
# Run it as root, with nqueens on PATH. It needs two CPUs, and Debian's slurmctld, slurmd, slurm-client and munge. It
# uses none of the machine's own Slurm settings. Half of the count of N must take one core over a minute. The default
# is 22, with which the trial takes about five minutes.
set -euo pipefail
n=${1:-22}
scripts=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
daemons=()
export SLURM_CONF=$folder/slurm.conf

clean_up() {
    local status=$?
    timeout 10 scancel --user=root || true
    kill "${daemons[@]}" && wait
    [[ $status -eq 0 ]] || tail -n 20 "$folder"/*.log >&2
    rm -r "$folder"
}
trap clean_up EXIT

fail() {
    echo "failed: $1" >&2
    exit 1
}

# Waits for a command to succeed.
await() {
    for _ in $(seq 1800); do
        "$@" 2>/dev/null && return
        sleep 1
    done
    fail "waited half an hour for: $*"
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { [[ $(squeue --noheader || echo failed) == "" ]]; }
expect() { grep -q "$1" "$2" || fail "$2 does not say: $1"; }

cd "$folder"
chmod 755 .
cat >slurm.conf <<END
ClusterName=trial
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
# A requeued job waits for its credential to expire, by default for two minutes.
AuthInfo=socket=$folder/munge.socket,cred_expire=10
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=5
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) CPUs=2 RealMemory=8192
PartitionName=trial Nodes=node Default=YES
END
mungekey --create --keyfile=munge.key
munged --foreground --key-file=munge.key --socket="$folder/munge.socket" --pid-file=munge.pid --seed-file=munge.seed \
    &>munged.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D -N node &>slurmd.log &
daemons+=($!)
await node_is_idle

# With a limit of one minute, the warning comes as soon as the controller looks, which is every 30 seconds.
"$scripts/slurm-submit.sh" "$n" 2 --cpus-per-task=1 --mem=1G --time=1 | tee submit.log
array=$(grep -oP 'Job array \K\d+' submit.log)
await grep -q '^worker' "q$n-2-of-2.checkpoint"
scancel "${array}_2"
await queue_is_empty
expect 'the work is saved' "q$n-1-of-2.log"
expect 'resuming at' "q$n-1-of-2.log"
expect 'is finished' "q$n-1-of-2.log"
expect 'the work is saved' "q$n-2-of-2.log"
expect 'shard 2/2 is unfinished' "q$n-merge.log"
[[ ! -s q$n.total ]] || fail "an incomplete count has a total"
echo "Shard 1 was requeued $(grep -c 'resuming at' "q$n-1-of-2.log") time(s) and finished. Shard 2 was cancelled, and kept its work."

"$scripts/slurm-submit.sh" "$n" 2 --cpus-per-task=2 --mem=1G
await queue_is_empty
expect 'nothing was left to count' "q$n-1-of-2.log"
expect 'resuming at' "q$n-2-of-2.log"
expect 'agrees with OEIS' "q$n-merge.log"
! grep -q 'confirmed' "q$n-merge.log" || fail "some tasks were counted twice"
echo "The second submission resumed shard 2, and the total is $(cat "q$n.total")."
