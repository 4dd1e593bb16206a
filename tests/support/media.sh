# shellcheck shell=bash
# For the tests of media: small inputs, and ffprobe and ffmpeg as judges. Source it after lib.sh.

# A model that opens at once.
make-model "$SCRATCH/model" constant 0.25 0 -0.25 0
export NRFILTER_MODEL=$SCRATCH/model

# shellcheck disable=SC2034 # used by the tests
VIDEO=(-f lavfi -i testsrc2=s=96x64:r=24:d=1) SOUND=(-f lavfi -i sine=r=48000:d=1)

# The whole way through, colour path included, but for the network. Messages go to log.txt too.
pass() {
    local status=0
    nrfilter --route cpu --intensity 0 -y "$@" 2>log.txt || status=$?
    cat log.txt >&2
    return $status
}

expect_log() {
    grep -Eq -- "$1" log.txt || fail "no '$1' in: $(cat log.txt)"
}

expect_no_warning() {
    ! grep warning log.txt || fail "there should be no warning"
}

# refuse STATUS PATTERN ARGUMENTS... OUTPUT: one line of error, and no output.
refuse() {
    expect_failure "$1" "$2" nrfilter -q --route cpu --intensity 0 "${@:3}"
    expect_equal "$(wc -l <stderr.txt)" 1
    [ ! -e "${!#}" ] || fail "${!#} was left behind"
}

# 24 frames of H.264 with B-frames, and AAC. Prints its name.
plain_clip() {
    [ -e "$SCRATCH/plain.mp4" ] || ff "${VIDEO[@]}" "${SOUND[@]}" -c:v libx264 -g 24 -bf 3 -c:a aac "$SCRATCH/plain.mp4"
    echo "$SCRATCH/plain.mp4"
}

# probe FILE STREAMS ENTRIES [OPTIONS...]: the values on one line.
probe() {
    ffprobe -v error ${2:+-select_streams "$2"} -show_entries "$3" -of default=nw=1:nk=1 "${@:4}" "file:$1" | paste -sd' '
}

codecs() {
    probe "$1" '' stream=codec_name
}

# The frames' times, in milliseconds.
frame_times() {
    probe "$1" V:0 frame=best_effort_timestamp_time | awk '{ for (i = 1; i <= NF; i++) printf "%.0f ", $i * 1000 }'
}

frame_count() {
    probe "$1" V:0 stream=nb_read_frames -count_frames | cut -d' ' -f1
}

# frame_sums FILE [OPTIONS...]: the MD5 of each frame as a player shows it.
frame_sums() {
    local sums
    sums=$(ff -i "file:$1" -map 0:V:0 -fps_mode passthrough "${@:2}" -f framemd5 - | awk '!/^#/ { print $6 }')
    echo "${sums:-no frames in $1}"
}

# packet_sum FILE STREAM
packet_sum() {
    ff -i "file:$1" -map "0:$2" -c copy -f md5 - || echo "no $2 in $1"
}

# expect_near GOT WANTED TOLERANCE: the first two are lists of numbers.
expect_near() {
    awk -v got="$1" -v wanted="$2" -v tolerance="$3" 'BEGIN {
        count = split(got, a)
        if (!count || count != split(wanted, b)) exit 1
        for (i = 1; i <= count; i++) if (a[i] !~ /^-?[0-9]/ || (a[i] - b[i]) ^ 2 > tolerance ^ 2) exit 1
    }' || fail "got '$1', wanted '$2' within $3"
}

# The red, green and blue of the first pixel.
first_pixel() {
    ff -i "$1" -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo - >pixels.rgb
    od -An -N3 -tu1 pixels.rgb
}

# uncompressed FORMAT ARGUMENTS...: ffmpeg, writing frames as they are in that format.
uncompressed() {
    local codec=rawvideo
    [ "$1" != yuv4mpegpipe ] || codec=wrapped_avframe
    ff "${@:2:$#-2}" -c:v $codec -f "$1" "${!#}"
}

# with_matrix FILE A B C D: sets the track's display matrix, which not every ffmpeg can do for flips.
with_matrix() {
    local at word bytes=
    at=$(grep -abo tkhd "$1" | sed -n '1s/:.*//p')
    for word in "$2" "$3" 0 "$4" "$5"; do
        bytes+=$(printf '\\x%02x\\x%02x\\x00\\x00' $((word >> 8 & 255)) $((word & 255)))
    done
    printf '%b' "$bytes" | dd of="$1" bs=1 seek=$((at + 44)) conv=notrunc status=none
}

# The moment at which a beep starts.
beep_time() {
    ffmpeg -nostdin -copyts -i "$1" -vn -af silencedetect=d=0.1:n=0.1 -f null - 2>&1 | grep -om1 'silence_end: [0-9.]*' | cut -d' ' -f2
}
