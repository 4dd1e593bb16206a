# shellcheck shell=bash
# Clips and comparisons for the tests of nrfilter's pipeline. Source it after lib.sh.

# shellcheck disable=SC2034 # for the tests that source this
CLIPS=/usr/lib/python3/dist-packages/imageio/resources/images

# The colour path alone, which takes no time; and a cheap network whose result depends on its history.
make-model "$SCRATCH/shallow" shallow
export NRFILTER_MODEL=$SCRATCH/shallow
plain() { nrfilter --route cpu --intensity 0 "$@"; }
filter() { nrfilter --route cpu "$@"; }

# make_clip FILE FRAMES [FFMPEG-OPTION]...: one shot, with sound.
make_clip() {
    ff -f lavfi -i "testsrc2=s=96x64:r=25,trim=end_frame=$2" -f lavfi -i "sine,atrim=end_sample=$(($2 * 1764))" \
        -pix_fmt yuv420p "${@:3}" "$1"
}

# make_shots FILE FRAMES [SIZE]: three moving shots of FRAMES frames each, with sound. The key frames are
# not at the cuts.
make_shots() {
    local size=${3:-96x64} end="trim=end_frame=$2,scale=${3:-96x64},setsar=1,format=yuv420p"
    ff -filter_complex "testsrc2=s=$size:r=25,${end}[a];
        mandelbrot=s=$size:r=25:end_pts=100,${end}[b];
        smptebars=s=$size:r=25,scroll=h=0.01,${end}[c];
        [a][b][c]concat=n=3; sine,atrim=end_sample=$(($2 * 3 * 1764))" -g 5 -sc_threshold 0 "$1"
}

# make_yard_pan FILE FRAMES: a pan of a pixel a frame across the plainly lit half of the README's picture, below its label.
make_yard_pan() {
    ff -loop 1 -i "$SOURCE/docs/images/relight.jpg" -frames:v "$2" -vf format=yuv444p,crop=512:368:n:32,format=yuv420p "$1"
}

# make_flows COUNT: flow0.flo and on, for 96x64 frames, with no motion.
make_flows() {
    local number
    for ((number = 0; number < $1; number++)); do
        { printf 'PIEH\x60\0\0\0\x40\0\0\0' && head -c $((96 * 64 * 8)) /dev/zero; } >flow$number.flo
    done
}

# flip_byte FILE: changes one bit in its middle.
flip_byte() {
    local middle=$(($(stat -c %s "$1") / 2)) byte
    byte=$(od -An -tu1 -j $middle -N 1 "$1")
    printf '%b' "\\x$(printf %x $((byte ^ 1)))" | dd of="$1" bs=1 seek=$middle conv=notrunc status=none
}

# The lines of a --hashes file that are about frames.
frame_lines() { grep -hv '^#' "$@"; }

# The decoded frames of a file's video, with their times; and the packets of its sound.
video_sums() { ff -i "$1" -map 0:v -fps_mode passthrough -f framemd5 - | grep -v '^#'; }
sound_sums() { ff -i "$1" -map 0:a -c copy -f framemd5 - | grep -v '^#' | cut -d, -f5,6; }
video_times() { ffprobe -v error -select_streams v -show_entries frame=pts_time -of default=nw=1:nk=1 "$1"; }

# For a test that measures. It must have kept its standard output as descriptor 5, since a case's is hidden.
figure() { echo "figure: $*" >&5; }
expect_true() { awk "BEGIN { exit !($1) }" || fail "not true: $1"; }

# expect_files NAME...: the folder holds these, in order, and nothing else but stderr.txt.
expect_files() {
    expect_equal "$(find . -mindepth 1 -maxdepth 1 ! -name stderr.txt -printf '%P\n' | LC_ALL=C sort | xargs)" "$*"
}

# wait_for COMMAND...: until it succeeds, for a minute at most.
wait_for() {
    local deadline=$((SECONDS + 60))
    until "$@" 2>/dev/null; do
        [ $SECONDS -lt $deadline ] || fail "waited in vain for: $*"
        sleep 0.01
    done
}

# expect_exit STATUS PID
expect_exit() {
    local status=0
    wait "$2" || status=$?
    expect_equal "exit status $status" "exit status $1"
}

# start_resumable FRAMES ARGUMENT...: starts a job in the background, and returns when its output has that many
# frames, earlier runs' too. With --checkpoint 0, all but the last of them have been saved by then.
start_resumable() {
    local frames=$1 line
    mkfifo "$SCRATCH/hashes.fifo"
    nrfilter --route cpu --resume --hashes "$SCRATCH/hashes.fifo" "${@:2}" 2>"$SCRATCH/job.log" &
    exec 3<>"$SCRATCH/hashes.fifo"
    while [ "$frames" -gt 0 ]; do
        if read -r -t 5 line <&3; then
            [[ $line == '#'* ]] || frames=$((frames - 1))
        else
            kill -0 $! || fail "the job has ended: $(cat "$SCRATCH/job.log")"
        fi
    done
}

# stop_resumable SIGNAL
stop_resumable() {
    kill "-$1" $!
    expect_exit $((128 + $(kill -l "$1"))) $!
    exec 3<&-
    rm "$SCRATCH/hashes.fifo"
}

# saved_frames OUTPUT: how many its last checkpoint has.
saved_frames() { jq '.segment_ends[-1]' "$1.nrfilter-resume/checkpoint.json"; }
