#!/usr/bin/env bash
# Counts on a Slurm cluster: a job array with one task for each shard, then a job that merges them.
#
#   slurm-submit.sh N SHARDS [SBATCH OPTIONS...]
#
# Run it in a folder that all nodes share, with nqueens on PATH. The options apply to both jobs, and override the
# CPUs, memory and time in slurm-shard.sbatch. Running it again in the same folder resumes whatever is unfinished.
set -euo pipefail

if [[ $# -lt 2 || ! $1 =~ ^[0-9]+$ || ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 N SHARDS [SBATCH OPTIONS...], as in: $0 26 64 --partition=long" >&2
    exit 2
fi
n=$1 shards=$2
shift 2
command -v nqueens >/dev/null || { echo "nqueens is not on PATH; run: cargo install --path ." >&2; exit 2; }

array=$(sbatch --parsable --array="1-$shards" --output="q$n-%a-of-$shards.log" "$@" \
    "$(dirname "$0")/slurm-shard.sbatch" "$n" "$shards")
array=${array%%;*}
# After any end, not only success: an incomplete merge names the shards that are left.
merge=$(sbatch --parsable --job-name=nqueens-merge --mem=2G --time=10 "$@" --cpus-per-task=1 \
    --dependency="afterany:$array" --output="q$n.total" --error="q$n-merge.log" \
    --wrap="nqueens merge q$n-*-of-$shards.checkpoint")
echo "Job array $array counts, and job ${merge%%;*} will write the total to q$n.total."
echo "To see how far it is: nqueens merge q$n-*-of-$shards.checkpoint"
