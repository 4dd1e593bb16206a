#!/bin/bash
# The commands of the README and of the page on everyday use, and every page's links. cli/hosts runs the README's Python.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
skip_if_sanitized
# shellcheck source=tests/support/media.sh
. "$SOURCE/tests/support/media.sh"

# blocks LANGUAGE PAGE: the lines of its fenced blocks.
blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{ /^\`\`\`/!p }" "$SOURCE/$2"; }

# The network is left out, which has tests of its own.
nrfilter() { command nrfilter "$@" --route cpu --intensity 0; }

run_commands() {
    local command
    while read -r command <&3; do
        case $command in
        # These build or install: CI itself is the second, and cli/filter and cli/install run the others.
        examples/quickstart\ * | examples/relight\ * | tests/run\ * | 'sudo make -C build install '*) ;;
        *) eval "$command" || fail "failed: $command" ;;
        esac
    done 3< <(blocks sh "$1")
}

make_inputs() {
    mkdir -p footage/day1 render
    printf '1\n00:00:00,100 --> 00:00:00,800\nhello\n' >text.srt
    ff -f lavfi -i testsrc2=s=96x64:r=2:d=10 -f lavfi -i sine=r=8000:d=10 -map 0 -map 1 in.mp4 \
        -map 0 -frames:v 1 photo.jpg -map 0 -frames:v 2 render/%04d.png \
        -map 0 -frames:v 1 -pix_fmt yuv420p10le -strict -1 untagged.y4m \
        -map 0 -frames:v 1 -pix_fmt yuv420p10le -color_trc smpte2084 -colorspace bt2020nc -c:v ffv1 hdr.mkv
    ff -i in.mp4 -i text.srt -t 3 -vf fps=25,setfield=tff -flags +ildct -c:v mpeg2video -c:a flac dvd.mkv
    cp in.mp4 footage/day1/a.mp4
    cp in.mp4 game.mp4
}

test_the_readme() {
    mkdir footage
    ff "${VIDEO[@]}" -frames:v 2 in.mp4 -frames:v 1 footage/a.mp4
    run_commands README.md
    expect_equal "$(frame_count out.mp4) $(frame_count done/a.mp4)" '2 1'
}

test_the_c_of_the_readme() {
    cat >readme.c <<END
#include <stdio.h>
#include <nrfilter/nrfilter.h>
enum { width = 4, height = 2 };
static char in[12], out[12];
static int read_frame(NrFrame *frame) { return fread(frame->planes[0], sizeof in, 1, stdin); }
static void write_frame(NrFrame *frame) { fwrite(frame->planes[0], sizeof out, 1, stdout); }
int main(void)
{
    NrError error;
    NrOptions *options = NULL;
    NrFrame frame = {.size = sizeof frame, .planes = {in, in + 8, in + 10}, .strides = {4, 2, 2}};
    NrFrame result = {.size = sizeof result, .planes = {out, out + 8, out + 10}, .strides = {4, 2, 2}};
    nr_options_open(&options, &error);
    nr_options_set(options, "route", "cpu", &error);
    nr_options_set(options, "intensity", "0", &error);
    $(blocks c README.md)
}
END
    cc -Wall -Werror -I"$SOURCE/src/include" -o readme readme.c -L"$BUILD" -lnrfilter
    seq -w 1 80 >in.raw
    LD_LIBRARY_PATH=$BUILD ./readme <in.raw >out.raw
    cmp in.raw out.raw
}

test_everyday_use() {
    make_inputs
    run_commands docs/everyday.md
    expect_equal "$(probe preview.mp4 v:0 stream=width)" 192
    expect_equal "$(probe film.mkv '' stream=codec_type,field_order)" 'video progressive audio subtitle'
    expect_equal "$(probe tagged.mkv v:0 stream=color_transfer)" smpte2084
    ls done/day1/a.mp4 done-frames/0002.png
}

test_links_and_paths() {
    python3 "$SOURCE/scripts/check_links.py" "$SOURCE"
    mkdir -p broken/docs
    # shellcheck disable=SC2016 # Markdown's backquotes
    printf '# A `b`\n[good](#a-b) [one](gone.md) [two](page.md#gone) `docs/three.c`\n' >broken/docs/page.md
    expect_failure 1 gone.md python3 "$SOURCE/scripts/check_links.py" broken
    expect_equal "$(wc -l <stderr.txt)" 3
}

run_tests "$@"
