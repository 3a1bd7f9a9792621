#!/usr/bin/env bash
# Usage: with_slurm.sh FOLDER COMMAND...
# Runs COMMAND with a one-node Slurm whose files are in FOLDER. Call it only inside private
# network, mount and process namespaces: the daemons then see just loopback, and end with it.
set -euo pipefail
[ $$ = 1 ] || { echo "Not in a private process namespace" >&2; exit 1; }
state=$1
shift
export PATH=$PATH:/usr/sbin
node=$(hostname -s)

mkdir -p "$state"/{etc,controller,node}
ip link set lo up
# glibc resolves no name for Slurm while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs -o mode=755 tmpfs /run
mount --bind "$state/etc" /etc/slurm
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
# Refuse a job that the node can never run, which would otherwise hang the test.
EnforcePartLimits=ALL
MinJobAge=3600
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
JobCompType=jobcomp/filetxt
JobCompLoc=$state/jobs.txt
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

mkdir /run/munge
mungekey --create --keyfile /run/munge/key
munged --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
until [ "$(sinfo --noheader --format %t)" = idle ]; do
    [ $SECONDS -lt 60 ] || { tail -n 5 "$state"/*.log >&2; exit 1; }
    sleep 1
done
"$@"
