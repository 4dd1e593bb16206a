# shellcheck shell=bash
# Completion for nrfilter and nrtool. It reads their --help, so it is never out of date.

_nrfilter() {
    local current=$2 previous=$3 command=("$1") help word next words=
    help=$("$1" --help 2>/dev/null)

    # nrtool lists commands in place of options, until the words so far name one.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}" ''; do
        [[ $help == *$'\nCommands:\n'* ]] || break
        next=$(awk -v n=${#command[@]} '/^  [a-z]/ { print $n }' <<<"$help" | sort -u)
        if [ -z "$word" ]; then
            words=$next
        elif grep -qxF -e "$word" <<<"$next"; then
            command+=("$word")
            help=$("${command[@]}" --help 2>/dev/null)
        fi
    done

    # Bash makes three words of --route=cpu.
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $current == -* ]]; then
        words=$(grep -oE '^ +(-., )?--[a-z-]+' <<<"$help" | grep -oE -e '--.*')
    elif [[ $previous == -m || $previous == --model || $previous == --then ]]; then
        words="builtin builtin:relight synthetic"
        compopt -o plusdirs 2>/dev/null
    elif [[ ${COMP_WORDS[*]:0:COMP_CWORD+1} == *' builtin :'* && ${COMP_WORDS[*]:COMP_CWORD-1:2} == *:* ]]; then
        words=relight # a colon ends a word too
    elif [[ $previous == --hwdec ]]; then
        words="auto off cuda vaapi"
    elif [[ $previous == --* ]]; then
        words+=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ { print $2 }' <<<"$help" |
            tr '|' '\n' | grep -v '^[A-Z]')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _nrfilter nrfilter nrtool
