#!/usr/bin/env bash
# Counts on a Slurm cluster: a job array with one task for each shard, then a job that merges them.
#
#   slurm-submit.sh N SHARDS [SBATCH OPTIONS...] [-- NQUEENS OPTIONS...]
#
# Run it in a folder that all nodes share, with nqueens on PATH. Running it again there resumes whatever is unfinished.
# The sbatch options are for the shards; those that say where and for whom a job runs go to the merge too. A shard
# that is given a GPU, as by --gpus=1 or --gres=gpu:1, counts on it.
set -euo pipefail

if [[ $# -lt 2 || ! $1 =~ ^[0-9]+$ || ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 N SHARDS [SBATCH OPTIONS...] [-- NQUEENS OPTIONS...], as in: $0 26 64 --partition=long" >&2
    exit 2
fi
n=$1 shards=$2
shift 2
command -v nqueens >/dev/null || { echo "nqueens is not on PATH; run: cargo install --path ." >&2; exit 2; }

# sbatch refuses two kinds of memory option at once, in its arguments or in its environment.
default_memory=--mem=16G
[[ -z ${SBATCH_MEM_PER_NODE-}${SBATCH_MEM_PER_CPU-}${SBATCH_MEM_PER_GPU-} ]] || default_memory=
default_cpus=--cpus-per-task=16
for_shards=() for_merge=() device=
has_gpu='(.*,)?(gres[/:])?gpu'
[[ -z ${SBATCH_GPUS-}${SBATCH_GPUS_PER_NODE-}${SBATCH_GPUS_PER_TASK-} ]] || device=--gpu
[[ ! ${SBATCH_GRES-},${SBATCH_TRES_PER_TASK-} =~ ^$has_gpu ]] || device=--gpu
shared='partition|account|qos|clusters|reservation|constraint|chdir|export|wckey|mail-user|mail-type|comment'
while [[ $# -gt 0 && $1 != -- ]]; do
    option=("$1")
    # The value of an option may be the next word.
    [[ $# -gt 1 && $2 != -* ]] && option+=("$2")
    shift ${#option[@]}
    for_shards+=("${option[@]}")
    [[ ${option[0]} =~ ^(--($shared)(=|$)|-[pAqMCD]) ]] && for_merge+=("${option[@]}")
    [[ ${option[0]} =~ ^--mem(-per-cpu|-per-gpu)?(=|$) ]] && default_memory=
    [[ ${option[0]} =~ ^--cpus-per-gpu ]] && default_cpus=
    [[ ${option[*]} =~ ^(--gpus|-G|--ntasks-per-gpu|--(gres|tres-per-task)[=\ ]$has_gpu) ]] && device=--gpu
done
[[ $# -eq 0 ]] || shift
[[ " $* " != *" --gpu"* ]] || device=
# Four threads feed a GPU, and one audits it.
[[ -z $device || -z $default_cpus ]] || default_cpus=--cpus-per-task=5

array=$(sbatch --parsable --array="1-$shards" --output="q$n-%a-of-$shards.log" $default_memory $default_cpus \
    ${for_shards[@]+"${for_shards[@]}"} "$(dirname "$0")/slurm-shard.sbatch" "$n" "$shards" $device "$@")
array=${array%%;*}
# From n=28 the merge searches for the symmetric solutions, to test the total.
minutes=$((10#$n < 28 ? 10 : 240))
unset SBATCH_MEM_PER_{CPU,GPU} SBATCH_GPUS{,_PER_NODE,_PER_TASK} SBATCH_{GRES,TRES_PER_TASK}
# After any end, not only success: an incomplete merge names the shards that are left.
merge=$(sbatch --parsable --job-name=nqueens-merge --mem=4G \
    --time=$minutes ${for_merge[@]+"${for_merge[@]}"} --dependency="afterany:$array" --output="q$n.total" --error="q$n-merge.log" \
    --wrap="nqueens merge q$n-*-of-$shards.checkpoint")
echo "Job array $array counts, and job ${merge%%;*} will write the total to q$n.total."
echo "To see how far it is: nqueens merge q$n-*-of-$shards.checkpoint"
