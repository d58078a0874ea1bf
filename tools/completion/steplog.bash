# Completion for bash. Commands and options are read from --help, so they are never out of date.
_steplog() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -nE '/^(Subcommands|SUBCOMMANDS):/,/^$/s/^  ([a-z]+) .*/\1/p')
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --detail ]]; then
    choices="hash fields full"
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^ {2,10}(-[a-z], *)?(--[a-z-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _steplog steplog
