#!/bin/bash
# The other streams go along, or are converted, or are dropped with a warning.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

make_subtitles() {
    printf '1\n00:00:00,100 --> 00:00:00,800\nhéllo\n' >text.srt
}

test_text_subtitles_change_container() {
    make_subtitles
    ff -i "$(plain_clip)" -i text.srt -c copy -c:s mov_text in.mp4 -c copy -c:s ass in.mkv
    for pair in in.mp4:out.mkv in.mkv:out.mp4 in.mkv:out.webm in.mp4:same.mp4; do
        pass --strict "${pair%:*}" "${pair#*:}"
        ff -copyts -i "${pair%:*}" -f srt before.srt
        ff -copyts -i "${pair#*:}" -f srt after.srt
        grep -q héllo after.srt
        expect_equal "$(grep -- '-->' after.srt)" "$(grep -- '-->' before.srt)"
    done
}

test_tags_chapters_languages_and_attachments() {
    make_subtitles
    printf ';FFMETADATA1\ntitle=Tïtle\nmood=calm\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=500\ntitle=one\n' >tags.txt
    ff -i "$(plain_clip)" -i tags.txt -map 0:a -map 0:v -map 0:a -map_metadata 1 -map_chapters 1 -c copy \
        -metadata:s:a:0 language=jpn -metadata:s:a:1 language=eng -metadata:s:v language=fra \
        -disposition:a:0 0 -disposition:a:1 default -attach text.srt -metadata:s:t mimetype=text/plain in.mkv
    pass --strict in.mkv out.mkv
    expect_same probe in.mkv out.mkv '' stream=codec_type:stream_tags=language,filename:stream_disposition
    expect_same probe in.mkv out.mkv t stream=extradata -show_data

    pass --stats stats.json in.mkv out.mp4
    expect_log 'warning.*stream 3 \(attachment.*dropped'
    grep -q 'stream 3 (attachment' stats.json
    pass --strict out.mp4 again.mp4
    expect_same codecs out.mp4 again.mp4
    for out in out.mkv out.mp4 again.mp4; do
        expect_equal "$(probe $out '' format_tags=title) $(probe $out '' format_tags=mood)" 'Tïtle calm'
        expect_equal "$(probe $out '' chapter=end_time:chapter_tags)" '0.500000 one'
        expect_equal "$(probe $out a stream_tags=language:stream_disposition=default)" '0 jpn 1 eng'
    done
    refuse 1 'stream 3 .*strict' --strict in.mkv strict.mp4
}

test_cover_art_and_a_second_video() {
    ff -f lavfi -i color=red:s=32x32 -frames:v 1 cover.jpg
    ff -i "$(plain_clip)" -i cover.jpg -map 0:v -map 0:v -map 1 -c copy -disposition:v:2 attached_pic in.mp4
    pass --strict in.mp4 out.mkv
    pass --strict out.mkv out.mp4
    for out in out.mkv out.mp4; do
        expect_equal "$(probe $out '' stream_disposition=attached_pic)" '0 0 1'
        expect_same packet_sum in.mp4 $out v:1
        expect_same packet_sum in.mp4 $out v:2
    done
}

test_camera_sound_and_timecode() {
    ff -i "$(plain_clip)" -c:v copy -c:a pcm_s24be -ac 6 -timecode 01:00:00:00 in.mov
    for out in out.mov out.mp4 out.mkv; do
        pass --strict in.mov $out
        expect_equal "$(probe $out v:0 stream_tags=timecode)" 01:00:00:00
        expect_equal "$(probe $out a:0 stream=channels)" 6
    done
    expect_same packet_sum in.mov out.mkv a
    pass in.mov out.ts
    expect_log 'stream 2 \(data.*dropped'
    expect_equal "$(probe out.ts a:0 stream=codec_name | cut -d' ' -f1)" aac
}

test_converted_sound_stays_in_step() {
    ff "${VIDEO[@]}" -f lavfi -i 'aevalsrc=gte(t\,0.5)*sin(3000*t):s=44100:d=1' -c:a pcm_u8 in.mkv
    for out in out.webm out.mp4; do
        pass in.mkv $out
        expect_log 'stream 1 is converted'
        expect_near "$(beep_time $out)" 0.5 0.002
        expect_same frame_times in.mkv $out
    done
}

# broadcast NAME OPTION...: a second of it, in NAME.ts. Noise makes every frame of sound differ.
broadcast() { ff "${VIDEO[@]}" -f lavfi -i anoisesrc=d=1:r=48000:seed=1 -c:v libx264 -strict -2 "${@:2}" "$1.ts"; }

sound_milliseconds() { ffmpeg -nostdin -v quiet -i "$1" -vn -ac 1 -ar 1000 -f u8 - | wc -c; }

test_sound_that_changes_its_codec_is_told() {
    local codec first second
    for codec in mp2 ac3 aac; do
        broadcast $codec -c:a $codec
    done
    for first in mp2 ac3 aac; do
        for second in mp2 ac3 aac; do
            cat $first.ts $second.ts >joined.ts
            pass joined.ts out.mkv
            if [ $first = $second ]; then
                expect_no_warning
                expect_near "$(sound_milliseconds out.mkv)" 2000 60
            else
                expect_log 'warning.* stream 1 is damaged or changes its codec, first at 1.0 s'
            fi
        done
    done
}

test_lost_packets_of_sound_are_told_and_do_not_end_the_job() {
    local codec packet inputs input output
    for codec in aac eac3 mp2; do
        broadcast whole -c:a $codec
        # The sound's PID is 0x101. Leave out one of its packets that starts no PES packet.
        packet=$(od -An -v -tx1 -w188 whole.ts | awk '$2 $3 == "0101" && ++count == 25 { print NR }')
        { head -c $(((packet - 1) * 188)) whole.ts && tail -c +$((packet * 188 + 1)) whole.ts; } >holed.ts
        printf 'ffconcat version 1.0\nfile holed.ts\n' >holed.ffconcat
        inputs=(holed.ts holed.ffconcat)
        if [ $codec = aac ]; then
            ffmpeg -nostdin -v quiet -i holed.ts -c copy holed.nut -c copy holed.avi
            inputs+=(holed.nut holed.avi)
        fi
        for input in "${inputs[@]}"; do
            for output in out.mkv out.mp4; do
                pass "$input" $output
                expect_log 'warning.* stream 1 is damaged'
                expect_equal "$(frame_count $output)" 24
                expect_near "$(sound_milliseconds $output)" 970 60
            done
        done
    done
}

test_whole_sound_of_listed_or_copied_broadcasts_is_not_called_damaged() {
    local codec input
    for codec in aac ac3 mp2; do
        broadcast whole -c:a $codec
        printf 'ffconcat version 1.0\nfile whole.ts\nfile whole.ts\n' >twice.ffconcat
        ff -i twice.ffconcat -c copy twice.nut
        for input in twice.ffconcat twice.nut; do
            pass $input out.mkv
            expect_no_warning
            expect_near "$(sound_milliseconds out.mkv)" 2000 60
        done
    done
}

test_a_zeroed_header_of_ac3_does_not_end_a_job_to_mp4() {
    ff "${VIDEO[@]}" "${SOUND[@]}" -c:v libx264 -c:a ac3 in.mp4
    dd if=/dev/zero of=in.mp4 bs=1 count=8 conv=notrunc status=none seek="$(probe in.mp4 a packet=pos | cut -d' ' -f16)"
    pass in.mp4 out.mp4
    expect_log 'warning.* stream 1 is damaged'
    expect_equal "$(frame_count out.mp4)" 24
}

test_streams_that_begin_late_are_told_as_such() {
    broadcast first -c:a mp2
    broadcast second -c:a mp2 -mpegts_start_pid 0x200 -output_ts_offset 1
    cat first.ts second.ts >joined.ts
    pass joined.ts out.mkv
    expect_log 'stream 2 \(video, h264\) is dropped: .* begins too far into the file'
}

test_formats_of_video_alone() {
    pass "$(plain_clip)" out.y4m
    expect_log 'stream 1 \(audio, aac\) is dropped'
    pass --strict -f null "$(plain_clip)" -
}

test_inputs_without_video() {
    ff "${SOUND[@]}" sound.wav
    echo 'some words' >words.mp4
    : >empty.mkv
    head -c 2000 "$(plain_clip)" >short.mp4
    mkdir folder
    refuse 1 'sound.wav: it has no video stream' sound.wav out.mp4
    refuse 1 'words.mp4: ' words.mp4 out.mp4
    refuse 1 'empty.mkv: the input is empty' empty.mkv out.mp4
    refuse 1 'short.mp4: .*moov atom' short.mp4 out.mp4
    refuse 1 'folder: Is a directory' folder out.mp4
    refuse 1 'absent.mp4: No such file' absent.mp4 out.mp4
}

test_outputs_that_cannot_take_video() {
    cp "$(plain_clip)" in.mp4
    mkdir folder
    local name
    for name in out.mka out.mp3 out.flac out.wav; do
        expect_failure 2 "$name: this kind of file holds no video" nrfilter in.mp4 $name
    done
    expect_failure 2 'write --out-dir folder in.mp4' nrfilter in.mp4 folder
    expect_failure 2 'write --out-dir new/ in.mp4' nrfilter in.mp4 new/
    expect_equal "$(find . -mindepth 1 | LC_ALL=C sort | xargs)" './folder ./in.mp4 ./stderr.txt'
}

run_tests "$@"
