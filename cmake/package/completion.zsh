#compdef ulpscope
# Asks bash's completion, which is installed beside this file, so that the rules are written once.
local rules=${${functions_source[_ulpscope]}:A:h:h:h}/bash-completion/completions/ulpscope
local -a choices
choices=(${(f)"$(bash -c 'source "$0"; COMP_CWORD=$1; COMP_WORDS=("${@:2}"); _ulpscope; printf "%s\n" "${COMPREPLY[@]}"' \
  $rules $((CURRENT - 1)) "${words[@]}")"})
compadd -a choices || _files
