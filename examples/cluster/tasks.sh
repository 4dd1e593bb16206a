# shellcheck shell=bash
# Turns a job into scripts for any scheduler: $work/task-0 to task-($count - 1), which may run in any order on
# hosts that share the files, and $work/finish, which runs when all have succeeded.
#
#   chunks INPUT OUTPUT [NRFILTER-OPTION]...    filter a video in chunks, and join them
#   regress SUITE.json [NRTOOL-OPTION]...       check a regression suite in shards
#
# TASKS is how many tasks to aim for (8). SPLIT_OPTIONS go to `nrtool split`. The same command again goes on
# from where a broken run stopped.

# write_script FILE COMMAND...: the script passes its own arguments on to the command.
write_script() {
    printf '#!/bin/bash\ncd %q || exit\nexec%s "$@"\n' "$PWD" "$(printf ' %q' "${@:2}")" >"$1"
}

plan_chunks() {
    local input=$1 output=$2 extension=${2##*.} split_options chunks=() task
    [[ $extension =~ ^(mp4|mov|mkv|webm|nut)$ ]] || extension=mkv
    if [ -e "$output" ]; then
        echo "$output: the file exists" >&2
        exit 1
    fi
    work=$(realpath -ms -- "$output.work")
    mkdir -p "$work"
    read -ra split_options <<<"${SPLIT_OPTIONS:-}"
    count=$("$nrtool" split -y --chunks "${TASKS:-8}" "${split_options[@]}" -- "$input" "$work/plan.json")
    for ((task = 0; task < count; task++)); do
        chunks+=("$work/chunk-$task.$extension")
        write_script "$work/task-$task" "$nrfilter" "${@:3}" --resume --plan "$work/plan.json" --chunk "$task" \
            "$(realpath -ms -- "$input")" "${chunks[task]}"
    done
    {
        printf '#!/bin/bash\n'
        printf '%q ' "$nrtool" join "$work/plan.json" "${work%.work}" "${chunks[@]}"
        printf '&& rm -r %q\n' "$work"
    } >"$work/finish"
}

plan_regress() {
    local task
    work=$(realpath -ms -- "${REPORTS:-regress-reports}")
    count=${TASKS:-8}
    mkdir -p "$work"
    for ((task = 0; task < count; task++)); do
        write_script "$work/task-$task" "$nrtool" regress check "$@" --shard "$task" --shards "$count" \
            --report "$work/shard-$task"
    done
    write_script "$work/finish" echo "Every shard passed; the reports are in $work"
}

plan_tasks() {
    if ! nrfilter=$(command -v nrfilter) || ! nrtool=$(command -v nrtool); then
        echo "nrfilter and nrtool must be on the PATH" >&2
        exit 1
    elif [ "${1:-}" = chunks ] && [ $# -ge 3 ]; then
        plan_chunks "${@:2}"
    elif [ "${1:-}" = regress ] && [ $# -ge 2 ]; then
        plan_regress "${@:2}"
    else
        echo "usage: $0 chunks INPUT OUTPUT [OPTION]... | regress SUITE.json [OPTION]..." >&2
        exit 2
    fi
}
