#!/bin/bash
# examples/cluster/with-slurm on a one-machine cluster, which this script starts and stops. The cluster lives in
# a network namespace of its own, where there is only loopback.
if [ -z "${IN_NAMESPACE:-}" ]; then
    PATH=$PATH:/usr/sbin
    if ! hash slurmctld slurmd sbatch munged ip || [ "$(id -u)" != 0 ] || ! unshare --net true; then
        echo "skip slurm: it needs root, and Debian's slurm-wlm, munge and iproute2"
        exit 0
    fi
    IN_NAMESPACE=yes exec unshare --net bash "$0" "$@"
fi
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

ip link set lo up
# The resolver gives no IPv4 address to a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

stop_cluster() {
    local daemon
    scancel --me
    for daemon in "${daemons[@]}"; do
        kill "$daemon"
        wait "$daemon" || true
    done
}

node_is_idle() { [ "$(sinfo --noheader --format=%t)" = idle ]; }
queue_is_empty() { sleep 0.5 && [ -z "$(squeue --noheader)" ]; }

start_cluster() {
    local home=$PWD/cluster
    mkdir -p "$home/state" "$home/spool"
    export SLURM_CONF=$home/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
END
    mungekey --create --keyfile="$home/munge.key"
    daemons=()
    trap stop_cluster EXIT
    munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
        --pid-file="$home/munged.pid" --seed-file="$home/munge.seed" &
    daemons=($!)
    wait_for test -S "$home/munge.socket"
    slurmctld -D &
    daemons=($! "${daemons[@]}")
    slurmd -D -N node &
    daemons=($! "${daemons[@]}")
    wait_for node_is_idle
}

# submit ARGUMENT...: runs the example to its end, and prints the state of its last job.
submit() {
    local job
    job=$("$SOURCE/examples/cluster/with-slurm" "$@")
    wait_for queue_is_empty
    scontrol show job "$job" | grep -o 'JobState=[A-Z]*'
}

test_three_shots_equal_one_run() {
    start_cluster
    make_shots in.mp4 4
    filter -c ffv1 in.mp4 whole.mkv
    export TASKS=3
    expect_equal "$(submit chunks in.mp4 'the out.mkv' --route cpu --model nowhere)" JobState=CANCELLED
    [ ! -e 'the out.mkv' ]
    expect_equal "$(submit chunks in.mp4 'the out.mkv' --route cpu -c ffv1)" JobState=COMPLETED
    expect_same video_sums whole.mkv 'the out.mkv'
    expect_same sound_sums whole.mkv 'the out.mkv'

    echo '{"videos": ["in.mp4", "whole.mkv"], "optionSets": [{"name": "one", "options": ["--frames", "1"]}]}' >suite.json
    nrtool regress record --route cpu suite.json
    expect_equal "$(submit regress suite.json --route cpu)" JobState=COMPLETED
}

run_tests "$@"
