#!/usr/bin/env bash
#SBATCH --job-name=ulpscope
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=B:TERM@60
#SBATCH --requeue
# One task of the array that submit.sh starts: shard.sbatch FOLDER SHARDS ARGUMENT...
# With exec, Slurm's warning before the time limit reaches ulpscope, which saves its progress.
set -eu
folder=$1 shards=$2
shift 2
exec ulpscope run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume --json "$folder/shard-$SLURM_ARRAY_TASK_ID.json"
