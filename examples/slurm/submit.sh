#!/usr/bin/env bash
# Runs `ulpscope run ARGUMENT...` as a job array, and merges it: submit.sh FOLDER SHARDS ARGUMENT...
set -eu
here=$(dirname "$0")
mkdir -p "$1"
array=$(sbatch --parsable --array "0-$(($2 - 1))" --output "$1/shard-%a.log" "$here/shard.sbatch" "$@")
sbatch --dependency "afterany:${array%%;*}" --output "$1/merge.log" "$here/merge.sbatch" "$1"
