#!/bin/bash
# Video that is missing from a file is told of, and whole files stay silent.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

CLIP=(-f lavfi -i testsrc2=s=96x64:r=25:d=3 -f lavfi -i sine=d=3:r=44100)

# 75 frames in each container, as files and as written to a pipe. Prints their folder.
recordings() {
    if [ ! -d "$SCRATCH/whole" ]; then
        mkdir "$SCRATCH/whole"
        cd "$SCRATCH/whole" || exit
        # The same bytes on every machine.
        local output words outputs=()
        for output in '-movflags faststart a.mp4' '-movflags frag_keyframe+empty_moov fragments.mp4' '-c:a aac a.mkv' \
            '-deadline good -cpu-used 5 a.webm' '-c:v libx264 a.ts' a.{avi,flv,wmv,ogv,gif,mpg,nut} '-ar 48000 a.mxf'; do
            read -ra words <<<"$output"
            outputs+=(-bitexact -threads 1 -g 25 "${words[@]}")
        done
        ff "${CLIP[@]}" "${outputs[@]}"
        for pair in mkv:matroska avi:avi flv:flv wmv:asf; do
            ff -i "a.${pair%:*}" -c copy -bitexact -f "${pair#*:}" - >"piped.${pair%:*}"
        done
    fi
    echo "$SCRATCH/whole"
}

test_cuts_and_zeros_at_many_places() {
    local count=48
    [ -z "${SANITIZE:-}" ] || count=8
    for file in "$(recordings)"/*; do
        damage-sweep "$file" 1 $count
    done
    # Only now and then does damage begin between a GIF's frames.
    damage-sweep "$(recordings)/a.gif" 2 $((count * 6))
}

test_a_cut_off_recording_gives_its_whole_frames() {
    for name in a.mp4 fragments.mp4 piped.mkv a.webm a.flv a.wmv a.ogv; do
        local whole
        whole=$(recordings)/$name
        head -c $(($(stat -c %s "$whole") * 3 / 4)) "$whole" >"$name"
        pass -c ffv1 --stats stats.json "$name" out.mkv
        local frames
        frames=$(frame_count out.mkv)
        expect_log "warning.*missing after frame $((frames - 1)): the file is cut short"
        expect_equal "$(jq -r '[.losses[].kind] | index("missing") != null' stats.json)" true
        expect_near "$frames" "$(frame_count "$name" 2>/dev/null)" 1
        refuse 1 'cut short|damaged' --strict "$name" strict.mkv
    done
}

test_a_hole_is_told_with_its_place() {
    ff "${CLIP[@]}" -c:v ffv1 -g 1 -c:a pcm_s16le -cluster_time_limit 390 in.mkv
    local position
    position=$(probe in.mkv v:0 packet=pos | cut -d' ' -f31)
    dd if=/dev/zero of=in.mkv bs=1 seek=$((position - 20)) count=512 conv=notrunc status=none
    pass -c ffv1 in.mkv out.mkv
    expect_log 'warning.*missing before frame 30: a part of the file cannot be read'
    expect_same frame_times in.mkv out.mkv
    refuse 1 'missing before frame 30' --strict in.mkv strict.mkv
    pass --strict --frames 20 in.mkv before.mkv
}

test_a_zeroed_start() {
    cp "$(recordings)/piped.avi" in.avi
    dd if=/dev/zero of=in.avi bs=16384 count=1 conv=notrunc status=none
    refuse 1 'missing before frame 0' --strict in.avi out.mkv
    cp "$(recordings)/a.nut" in.nut
    dd if=/dev/zero of=in.nut bs=1 seek="$(grep -abo NK in.nut | sed -n '1s/:.*//p')" count=512 conv=notrunc status=none
    refuse 1 'missing before frame 0' --strict in.nut out.mkv
    ff -itsoffset 1 "${VIDEO[@]}" "${SOUND[@]}" -fps_mode passthrough late.nut
    pass --strict late.nut out.nut
}

test_a_nut_that_is_cut_outside_its_video() {
    ff "${CLIP[@]}" -c:a mp2 mp2.nut
    head -c $(($(probe mp2.nut a:0 packet=pos | cut -d' ' -f60) + 50)) mp2.nut >in.nut
    refuse 1 'cut short' --strict in.nut out.mkv
    head -c $(($(grep -abo NK "$(recordings)/a.nut" | sed -n '3s/:.*//p') + 6)) "$(recordings)/a.nut" >in.nut
    refuse 1 'cut short' --strict in.nut out.mkv
    ff -i "$(recordings)/a.nut" -c copy -write_index 0 whole.nut
    pass --strict whole.nut out.mkv
    # So short that libav has met its end before it gives the first packet.
    ff "${CLIP[@]}" -frames:v 1 -an -write_index 0 short.nut
    pass --strict short.nut out.mkv
    pass --strict - out.mkv < <(cat short.nut)
}

# A download of DASH that was stopped ends so.
test_a_cut_between_fragments_that_an_index_lists() {
    local flags
    for flags in dash dash+global_sidx; do
        ff -i "$(recordings)/a.mp4" -c copy -movflags $flags+frag_keyframe+skip_trailer in.mp4
        pass -y --strict -c ffv1 in.mp4 out.mkv
    done
    ff -i "$(recordings)/a.mp4" -c copy -movflags dash+global_sidx+frag_keyframe in.mp4
    pass -y --strict -c ffv1 in.mp4 out.mkv
    truncate -s $(($(grep -abo moof in.mp4 | sed -n '3s/:.*//p') - 4)) in.mp4
    pass -y -c ffv1 in.mp4 out.mkv
    expect_log "missing after frame $(($(frame_count out.mkv) - 1)): the file is cut short"
}

test_a_second_file_that_cat_has_joined_is_read_or_told() {
    local name
    for name in a.mp4 a.wmv a.flv piped.flv; do
        cat "$(recordings)/$name" "$(recordings)/$name" >"$name"
        pass -y -c ffv1 "$name" out.mkv
        [ "$(frame_count out.mkv)" = $((2 * $(frame_count "$(recordings)/$name"))) ] ||
            expect_log 'missing after frame .*another file is joined to its end'
    done
}

test_zeros_in_a_fragments_index() {
    cp "$(recordings)/fragments.mp4" in.mp4
    dd if=/dev/zero of=in.mp4 bs=1 seek="$(grep -abo traf in.mp4 | sed -n '3s/:.*//p')" count=64 conv=notrunc status=none
    refuse 1 'missing' --strict in.mp4 out.mkv
}

# libav would lose frames, sound or the whole second track.
test_zeros_in_an_mp4s_index() {
    local place box which offset at
    for place in ctts:1:40 stsz:1:40 stsz:1:4 stco:1:40 trak:2:-4 mdhd:2:12 stsc:2:32 stsz:2:40; do
        IFS=: read -r box which offset <<<"$place"
        cp "$(recordings)/a.mp4" in.mp4
        at=$(grep -abo "$box" in.mp4 | sed -n "${which}s/:.*//p")
        dd if=/dev/zero of=in.mp4 bs=1 seek=$((at + offset)) count=12 conv=notrunc status=none
        refuse 1 'index is damaged|cannot read it' --strict --frames 1 in.mp4 out.mkv
    done
    pass -c ffv1 in.mp4 out.mkv
    expect_log 'warning.*its index is damaged'
}

expect_silence() {
    pass --strict -f null "$1" -
    expect_no_warning
}

test_pauses_and_variable_rates_are_no_damage() {
    ff -f lavfi -i "testsrc2=s=96x64:r=25:d=3,select='not(between(mod(n,17),3,9))'" -f lavfi -i anullsrc=r=44100:d=4 \
        -fps_mode vfr -c:v ffv1 -c:a pcm_s16le in.mkv
    for out in out.{mp4,mkv,ts,avi,flv,wmv,ogv,gif,mpg,nut}; do
        ff -i in.mkv -fps_mode vfr "$out"
        expect_silence "$out"
    done
}

# set_number FILE TEXT OFFSET: makes the 32-bit number after the first TEXT 16,777,217, in either byte order.
set_number() {
    local at
    at=$(grep -abo "$2" "$1" | sed -n '1s/:.*//p')
    printf '\1\0\0\1' | dd of="$1" bs=1 seek=$((at + $3)) conv=notrunc status=none
}

test_edit_lists_wrong_counts_and_appended_data_are_no_damage() {
    cp "$(recordings)"/a.{mp4,mkv,avi} .
    ff -ss 0.5 -i a.mp4 -t 1 -c copy edited.mp4
    expect_silence edited.mp4
    set_number a.avi avih 24
    set_number a.avi strh 40
    expect_silence a.avi
    mkvpropedit -q a.mkv --edit track:v1 --set default-duration=10000000
    expect_silence a.mkv
    echo 'what a camera adds' >>a.mp4
    expect_silence a.mp4
    ff "${CLIP[@]}" -t 0.4 -target pal-vcd vcd.mpg -t 0.2 -target pal-dvd dvd.vob
    expect_silence vcd.mpg
    expect_silence dvd.vob
}

run_tests "$@"
