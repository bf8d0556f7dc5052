# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# under Slurm, the guide's check drains a node for its bad port, and spares a healthy or busy one
# Rig: --wiring 0-1-2-3-4-5-6-7 --speed 1M
# Time limit: 600 s
need munged munge
need slurmctld slurmctld
need slurmd slurmd
need srun slurm-client
rig rxe 4
node=$(hostname -s)

# The guide's blocks, for this node, its devices and this installation. Long runs are cut short.
guide() {
	"$SCENARIOS/../lib/code_blocks" "$1" docs/health-check.md |
		sed "s/mlx5_/rxe/g; s/node\[01-64\]\|node01/$node/; s/--duration 10m/--duration 2s/; s|=/usr/libexec/loopnic/|=$PWD/|"
}
node_is() { [ "$(sinfo --noheader --format %T)" = "$1" ]; }
no_jobs() { [ -z "$(squeue --noheader)" ]; }
job_is() { [ "$(squeue --noheader --jobs "$1" --format %T)" = "$2" ]; }
submit() { sbatch --parsable --output /dev/null --wrap "$1"; }
drained_for() {
	wait_until node_is drained
	sinfo --noheader --format %E | tee reason
	contains reason "^loopnic: FAIL: $1 is bad.*what $1 sends is lost"
}

daemons=()
stop_slurm() {
	(($? == 0)) || tail -n 20 ./*.log || true
	kill "${daemons[@]}" || true
	umount --lazy /etc/slurm /etc/default /run/munge
}
mkdir -p /run/munge
for folder in /etc/slurm /etc/default /run/munge; do mount -t tmpfs -o mode=755 none $folder; done
trap stop_slurm EXIT
sed "s|@bindir@|$PREFIX/bin|" "$SCENARIOS/../../contrib/slurm_health_check.in" >slurm_health_check
chmod +x slurm_health_check
guide cfg >/etc/default/loopnic-slurm
# Slurm resolves names with AI_ADDRCONFIG, which needs an IPv4 address besides 127.0.0.1.
ip addr add 192.0.2.1/32 dev lo
mkdir state spool
cat >/etc/slurm/slurm.conf <<-END
	ClusterName=rig
	SlurmctldHost=$node(127.0.0.1)
	StateSaveLocation=$PWD/state
	SlurmdSpoolDir=$PWD/spool
	ProctrackType=proctrack/linuxproc
	SelectType=select/cons_tres
	SelectTypeParameters=CR_CPU
	SchedulerParameters=batch_sched_delay=0
	SlurmdParameters=config_overrides
	MessageTimeout=60
	MailProg=/bin/true
	NodeName=$node NodeAddr=127.0.0.1 CPUs=2
	PartitionName=all Nodes=$node Default=yes
END
guide ini | grep ^Prolog >>/etc/slurm/slurm.conf
# The guest mounts no control groups, and this plugin starts without them.
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf

mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --seed-file munge.seed &>munged.log &
daemons+=($!)
wait_until test -S /run/munge/munge.socket.2
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D &>slurmd.log &
daemons+=($!)
wait_until node_is idle

echo "== a healthy node is checked, and runs its job ($SECONDS s)"
watch_links
first=$(submit 'touch started; sleep 600')
wait_until test -e started
links_carried $((2 * MIB)) 0 1 2 3
node_is mixed
# With lost packets, the guide's sizes and bound take the emulated guest to the script's timeout.
sed -i 's/1MiB --min-efficiency 90%/4k --direction a_to_b/' /etc/default/loopnic-slurm

echo "== a busy node is left alone, even with a bad port ($SECONDS s)"
cable impair eth2 --loss 2% --only rdma --direction out
watch_links
submit 'touch second'
wait_until test -e second
links_idle 0 1 2 3
wait_until node_is mixed
scancel "$first"
wait_until no_jobs

echo "== the prolog drains an idle node for that port, and the job does not run ($SECONDS s)"
third=$(submit 'touch third')
drained_for rxe2
wait_until job_is "$third" PENDING
[ ! -e third ]
links_carried 65536 0 1 3
scancel "$third"
cable repair eth2

echo "== the recipe for a fleet ($SECONDS s)"
sed -i /^Prolog/d /etc/slurm/slurm.conf
scontrol reconfigure
scontrol update NodeName="$node" State=RESUME
# The rig's rates and latencies are noisy.
guide shell | sed 's/compare --html/compare --tolerance 100 --html/' >recipe.sh
watch_links
PROGRAM_LIMIT=200 exits 0 bash -e recipe.sh
contains out "^pass .*reports/$node.: 4 loops passed"
contains fleet.html '1 host passed'
links_carried $((2 * MIB)) 0 1 2 3
wait_until no_jobs

echo "== as HealthCheckProgram, it drains the node with no job ($SECONDS s)"
cable impair eth1 --loss 2% --only rdma --direction out
watch_links
guide ini | grep ^HealthCheck >>/etc/slurm/slurm.conf
# slurmd runs the check when it starts.
kill "${daemons[2]}"
wait "${daemons[2]}"
slurmd -D &>>slurmd.log &
daemons[2]=$!
drained_for rxe1
links_carried 65536 0 2 3
