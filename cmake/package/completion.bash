# shellcheck shell=bash
# Every word offered comes from the program's own help and lists.
_ulpscope() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}
  local previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' line word
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
  elif [[ $current == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^ +(-h, *)?(--[a-z-]+).*/\2/p')
  elif [[ $previous == --type || $previous == --backend ]]; then
    choices=$("$program" list "${previous#--}s" | cut -d ' ' -f 1)
  elif [[ $previous == --* ]] && line=$("$program" "$command" --help 2>/dev/null | grep -E -- "^ +$previous [A-Z]"); then
    # An option's description may list its values: "nearest, up, down, zero".
    choices=$(sed -E 's/^[^A-Z]*[A-Z]+[ .]*//; s/;.*//; s/ or /, /' <<<"$line" | grep , | tr , '\n' | grep -xE ' ?[a-z-]+')
  elif [[ $command == list ]]; then
    choices=$("$program" --help | sed -nE 's/^  list +List the //p' | sed -E 's/,| or//g')
  elif [[ $command == run || $command == compile || ($command == eval && $COMP_CWORD == 2) ]]; then
    choices=$("$program" list functions | cut -d ' ' -f 1)
  fi
  COMPREPLY=()
  # In a list, only the last item is completed.
  while read -r word; do
    if [[ -n $word && $word == "${current##*,}"* ]]; then COMPREPLY+=("${current%"${current##*,}"}$word"); fi
  done < <(tr ' ' '\n' <<<"$choices")
}
complete -o default -F _ulpscope ulpscope
