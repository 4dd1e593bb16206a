# shellcheck shell=bash
# For the tests of pictures: small inputs, and ImageMagick and ExifTool as judges. Source it after media.sh.

# photo [CONVERT'S OPTIONS...] FILE: 50x38, noisy, and unlike itself in every turn and flip.
photo() {
    [ -e "$SCRATCH/photo.ppm" ] ||
        ff -f lavfi -i 'gradients=s=50x38:c0=0xC83228:c1=0x2060C0:x0=0:y0=0:x1=49:y1=37:seed=1,format=gbrp,noise=alls=6,drawbox=4:4:16:8:white:fill' \
            -frames:v 1 -pix_fmt rgb24 "$SCRATCH/photo.ppm"
    convert "$SCRATCH/photo.ppm" -depth 8 "$@"
}

# shellcheck disable=SC2034 # used by the tests
ALPHA=(-alpha set -channel A -fx 'i/w' +channel)

# The size and the samples of each frame, set upright.
samples() {
    convert "$1" -auto-orient +repage -coalesce -alpha set -depth 16 -print '%wx%h ' rgba:- | md5sum
    convert "$1" -auto-orient -format '%wx%h ' info:
}

# expect_close FILE FILE DECIBELS
expect_close() {
    local psnr
    psnr=$(compare -metric PSNR "$1" "$2" null: 2>&1) || true
    awk -v psnr="$psnr" -v least="$3" 'BEGIN { exit !(psnr == "inf" || psnr + 0 >= least) }' ||
        fail "$1 and $2: $psnr dB, wanted $3"
}

# tags FILE TAG...: their values on one line.
tags() {
    exiftool -s3 -n "${@:2}" "$1" | paste -sd' '
}

set_tags() {
    exiftool -q -q -overwrite_original -n "${@:2}" "$1"
}

# profile SPACE FILE: an ICC profile with wide primaries, for RGB, or one that only names CMYK or GRAY.
profile() {
    python3 "$SOURCE/tests/tools/make_profile.py" "$@"
}

# filter ARGUMENTS...: as `pass`, but the network changes the picture.
filter() {
    pass --intensity 1 "$@"
}
