#!/usr/bin/env bash
#SBATCH --job-name=ulpscope-merge
#SBATCH --time=00:10:00
# merge.sbatch FOLDER [GATE OPTION...] fails, naming the shard, if one is missing or partial.
set -eu
folder=$1
shift
exec ulpscope merge "$folder"/shard-*.json --json "$folder/report.json" --html "$folder/report.html" "$@"
