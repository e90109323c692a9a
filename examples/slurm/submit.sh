#!/usr/bin/env bash
# Runs `ulpscope run ARGUMENT...` as a job array, then merges and gates it. Run it again for the unfinished shards.
set -eu
if (($# < 3)); then echo "Usage: $0 FOLDER SHARDS ARGUMENT..." >&2 && exit 2; fi
here=$(dirname "$0") folder=$1 shards=$2

# As ranges, since Slurm takes a list of 1,024 characters. Any shards past that are left for the next time.
unfinished=
for ((shard = 0; shard < shards && ${#unfinished} < 1000; ++shard)); do
  report=$folder/shard-$shard.json
  if [[ -f $report ]] && ! grep -Eq '"partial": true|"status": "error"' "$report"; then continue; fi
  if [[ $unfinished == *-$((shard - 1)) ]]; then unfinished=${unfinished%-*}-$shard; else unfinished+=,$shard-$shard; fi
done
if [[ -z $unfinished ]]; then echo "$folder holds a finished run; name another folder" >&2 && exit 2; fi

# A shard alone passes no gate, so the merge needs the gate's options too.
option='^--(max-ulp|max-steps|limits|baseline|allow|config)'
gate=() previous=
for word in "${@:3}"; do
  if [[ $word =~ $option(=|$) || $previous =~ $option$ ]]; then gate+=("$word"); fi
  previous=$word
done

mkdir -p "$folder"
array=$(sbatch --parsable --array "${unfinished#,}" --output "$folder/shard-%a.log" "$here/shard.sbatch" "$@")
sbatch --dependency "afterany:${array%%;*}" --output "$folder/merge.log" "$here/merge.sbatch" "$folder" "${gate[@]}"
