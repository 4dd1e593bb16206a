# shellcheck shell=bash
# For tests that set the library beside the program, after pipeline.sh.

# shellcheck disable=SC2034 # NrLayout's values, for the tests that source this
YUV444=1 YUV422=2 YUV420=3 YUV440=4 YUV411=5 YUV410=6 RGB_PLANAR=7 GREY=8 RGB=9 BGR=10 RGBA=11 BGRA=12 \
    YUYV=13 UYVY=14 NV12=15 P010=16

# make_raw PIXFMT [FRAMES]: writes in.raw, of $SIZE.
SIZE=36x20
make_raw() {
    ff -f lavfi -i "testsrc2=s=96x64,format=yuv444p,scale=$SIZE" -frames:v "${2:-1}" -pix_fmt "$1" -f rawvideo in.raw
}

# library FORMAT [NAME VALUE]...: FORMAT is NrFormat's members from `layout` on.
library() { library-filter "${SIZE/x/,},$1" model "$NRFILTER_MODEL" route cpu "${@:2}"; }

# expect_as_program PIXFMT FORMAT [NRFILTER-OPTION]...
expect_as_program() {
    make_raw "$1" "${FRAMES:-1}"
    library "$2" <in.raw >library.raw
    filter -q --raw "$SIZE:$1" "${@:3}" in.raw - >program.raw
    cmp library.raw program.raw || fail "$SIZE $*"
    ! cmp -s library.raw in.raw || fail "$SIZE $*: nothing was filtered"
}
