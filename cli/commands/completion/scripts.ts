/* Each script hands the words before the cursor to lull as arguments, so no shell evaluates what the user has typed. */

export const COMPLETE = "__complete";
/** The answer that asks the shell to complete a file's name. */
export const FILES = ":files";

const bash = `# Completes lull in bash. Load it with: source <(lull completion bash)
_lull() {
  local line=\${COMP_LINE:0:COMP_POINT} words candidate
  # COMP_WORDS would be split at = and : too.
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local last=\${words[\${#words[@]} - 1]}
  # Readline replaces only the end of the word, which it passes as $2.
  local kept=\${last%"$2"}
  COMPREPLY=()
  while IFS=$'\\t' read -r candidate _; do
    case $candidate in
      ${FILES}) compopt -o default 2>/dev/null; return 0 ;;
      *[=/:]) compopt -o nospace 2>/dev/null ;;
    esac
    COMPREPLY+=("\${candidate#"$kept"}")
  done < <(lull ${COMPLETE} -- "\${words[@]:1}" 2>/dev/null)
}
complete -F _lull lull
`;

const zsh = `#compdef lull
# Completes lull in zsh. Load it after compinit with: source <(lull completion zsh)
_lull() {
  local candidate description
  local -a whole partial
  while IFS=$'\\t' read -r candidate description; do
    case $candidate in
      ${FILES}) compset -P '--*='; _files; return ;;
      *[=/:]) partial+=("\${candidate//:/\\\\:}\${description:+:$description}") ;;
      *) whole+=("\${candidate//:/\\\\:}\${description:+:$description}") ;;
    esac
  done < <(lull ${COMPLETE} -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)
  _describe lull whole -- partial -S ''
}
if [[ $funcstack[1] == _lull ]]; then _lull "$@"; else compdef _lull lull; fi
`;

const fish = `# Completes lull in fish. Load it with: lull completion fish | source
function __lull_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l last (commandline -ct)
    set -l candidates (lull ${COMPLETE} -- $words "$last" 2>/dev/null)
    if test "$candidates" = ${FILES}
        set -l flag (string match -r -- '^--[^=]*=' "$last")
        set candidates "$flag"(__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$last"))
    end
    string join -- \\n $candidates
end
complete -c lull -f -a '(__lull_complete)'
`;

export const SCRIPTS = { bash, zsh, fish };
export type Shell = keyof typeof SCRIPTS;
