#!/bin/bash
# nrfilter's command line.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_help_shows_the_defaults_whatever_comes_before() {
    nrfilter --intensity 0.25 --help >help.txt
    grep -q -- '--intensity X .*(0 to 2; default: 1)' help.txt
    grep -q 'default: motion' help.txt
    nrfilter --version | grep -Eq '^nrfilter [0-9]+\.[0-9]+\.[0-9]+$'
    expect_failure 1 'standard output' nrfilter --help >/dev/full
}

test_the_manual_has_every_option() {
    local option
    for option in $(nrfilter --help | sed -n 's/^  \(-., \|    \)--\([a-z-]*\).*/\2/p'); do
        grep -Eq "^\.It .*Fl -$option( |$)" "$SOURCE/man/nrfilter.1" || fail "--$option is not in the manual"
    done
    expect_equal "$option" version
}

test_the_manual_has_every_command_of_nrtool() {
    local command option
    nrtool --help | sed -n 's/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p' >commands.txt
    grep -qx 'model synth' commands.txt
    while read -r command; do
        grep -Eq "^\.It Cm $command( |$)" "$SOURCE/man/nrtool.1" || fail "$command is not in the manual"
        # shellcheck disable=SC2086 # a command may be two words
        for option in $(nrtool $command --help | sed -n 's/^  \(-., \|    \)--\([a-z-]*\).*/\2/p'); do
            grep -Eq "Fl -$option( |$)" "$SOURCE/man/nrtool.1" || fail "--$option is not in the manual"
        done
    done <commands.txt
}

test_wrong_usage() {
    local pattern words
    while IFS='|' read -r pattern words; do
        read -ra words <<<"$words"
        expect_failure 2 "$pattern" nrfilter in.mp4 out.mp4 "${words[@]}"
        expect_equal "$(wc -l <stderr.txt)" 1
    done <<'END'
unknown option '--qqqq'; --help|--qqqq
ambiguous option '--st'; it could be --style, --structure|--st
unknown option '-Z'|-qZ
--seed needs a value|--seed
--compare takes no value|--compare=1
--intensity: '2.5' is not a number from 0 to 2|--intensity 2.5
--intensity: 'nan'|--intensity nan
--tone: '0,5'|--tone 0,5
--seed: '-1' is not a whole number|--seed -1
--seed: '4294967296'|--seed 4294967296
--frames: '0'|--frames 0
--start: '1.5'|--start 1.5
--threads: '99999999999999999999'|-j 99999999999999999999
--scene-cut: '0' .*, or off|--scene-cut 0
--style: 'nat' is not one of default.natural.cinematic|--style nat
--hashes: the value is empty|--hashes=
'preset' is not KEY=VALUE|-e preset
--raw|--raw 64x64
nonesuch|--in-matrix nonesuch
need portable noise|--exact --noise native
need portable noise|--capture dir --noise native
--capture-frames needs --capture|--capture-frames 1
3-1|--capture dir --capture-frames 3-1
--plan and --chunk need each other|--chunk 0
leave out --start|--plan p.json --chunk 0 --start 2
leave out --from|--plan p.json --chunk 0 --to 2
--from: '1,5' is not a time|--from 1,5
--from: '-3' is not a time|--from -3
--to must be later than --from|--from 1:00 --to 3
--post-vf is given twice|--post-vf hflip --vf null --post-vf vflip
only one input or mask can come from standard input|--mask - --control-mask -
--from and --start exclude each other|--from 1 --start 2
--motion-in needs a name with a frame number|--motion-in a.flo
--motion-in needs --history motion|--motion-in %d.flo --history off
for one input|--out-dir dir --hashes h
too many files|third.mp4
END
    expect_failure 2 'give an INPUT and an OUTPUT' nrfilter
    expect_failure 2 'at least one INPUT' nrfilter --out-dir dir
    expect_equal "$(ls)" stderr.txt
}

test_habits_and_slips_get_the_right_spelling() {
    local pattern words
    while IFS='|' read -r pattern words; do
        read -ra words <<<"$words"
        expect_failure 2 "$pattern" "${words[@]}"
    done <<'END'
'-i' is FFmpeg's option; leave it out|nrfilter -y -i in.mp4 out.mp4
'-c:v' .* -c NAME|nrfilter in.mp4 -c:v libx264 out.mp4
'-c:a' .* kept as they are|nrfilter in.mp4 -c:a copy out.mp4
'-map' .* kept as they are|nrfilter --out-dir out -map 0 in.mp4
'-hwaccel' .* --hwdec|nrfilter -hwaccel cuda in.mp4 out.mp4
'-preset' .* -e preset=slow|nrfilter in.mp4 -preset slow out.mp4
'--vcodec' .* -c NAME|nrfilter --vcodec h264 in.mp4 out.mp4
'-v' .* -q for errors only|nrfilter -v error in.mp4 out.mp4
cannot be copied|nrfilter -c copy in.mp4 out.mp4
'-crf' needs two dashes: write --crf|nrfilter -crf 20 in.mp4 out.mp4
'--intesnity=1'; did you mean --intensity|nrfilter --intesnity=1 in.mp4 out.mp4
'-vf' needs two dashes: write --vf|nrfilter in.mp4 -vf bwdif out.mp4
'—exact' has a typographic dash; write --exact|nrfilter --out-dir done —exact in.mp4
typographic dash; write --crf=20|nrfilter -–crf=20 in.mp4 out.mp4
typographic dash; write -y|nrfilter in.mp4 out.mp4 −y
'-ss' .* --from TIME|nrfilter -ss 5 in.mp4 out.mp4
'-aspect' .* --post-vf setdar|nrfilter in.mp4 -aspect 16:9 out.mp4
'--scale'; write --post-vf scale|nrfilter --scale 2 in.mp4 out.mp4
'--deinterlace'; write --vf bwdif|nrfilter --deinterlace in.mp4 out.mp4
'--strength'; write --intensity|nrfilter --strength 1 in.mp4 out.mp4
'-movflags' .* --mux-option|nrtool join plan.json out.mp4 0.mp4 -movflags +faststart
'-ss' .* nothing like it|nrtool devices -ss 5
'--chunsk'; did you mean --chunks|nrtool split in.mp4 plan.json --chunsk 2
did you mean 'regress'|nrtool regres check
did you mean 'model info'|nrtool model inof
END
}

test_invisible_characters_are_named() {
    expect_failure 2 "'done' is followed by a carriage return" nrfilter in.mp4 --out-dir $'done\r'
    expect_failure 2 "'in.mp4' is followed by a carriage return" nrfilter $'in.mp4\r' out.mp4
    expect_failure 2 "'0.5' is followed by a carriage return" nrfilter in.mp4 out.mp4 --intensity $'0.5\r'
    expect_failure 2 "'devices' is followed by a carriage return" nrtool $'devices\r'
    expect_failure 2 'no-break space' nrfilter in.mp4 out.mp4 $'--intensity\xc2\xa00.5'
    expect_equal "$(ls)" stderr.txt
    touch $'Icon\r'
    expect_failure 1 'Icon' nrfilter $'Icon\r' out.mp4
}

test_what_only_looks_like_a_habit_is_left_alone() {
    expect_failure 1 '-i: No such file' nrfilter -vf mp4 -clibx264 -eb=1M --stats -ss -- -i out
    expect_failure 1 '–live.mp4: No such file' nrfilter –live.mp4 out.mp4
}

run_tests "$@"
