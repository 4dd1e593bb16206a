#!/bin/bash
# Models that want the coded or the unclamped signal, and paper white on linear light.
# shellcheck source=tests/support/lib.sh
# shellcheck disable=SC2016 # the expressions in single quotes are Perl's
. "$(dirname "$0")/../support/lib.sh"

SIZE=64x48

# model_with SIGNAL: edition 2's weights, in a folder of that name.
model_with() {
    nrtool model export --compact builtin@2 "$1"
    jq --arg signal "$1" '.signal = $signal' "$1/manifest.json" >edited.json
    mv edited.json "$1/manifest.json"
}

# floats EXPRESSION: maps raw floats, each of which is $_.
floats() {
    perl -0777 -ne "print pack 'f*', map { $1 } unpack 'f*', \$_"
}

# noisy PIXEL-FORMAT
noisy() {
    ffmpeg -v error -f lavfi -i "testsrc2=s=$SIZE,eq=contrast=0.5:saturation=0.5,noise=alls=20" -frames:v 1 \
        -f rawvideo -pix_fmt "$1" -
}

# through MODEL PIXEL-FORMAT TRANSFER [OPTION]...
through() {
    nrfilter -q --route cpu -m "$1" --raw "$SIZE:$2" --in-transfer "$3" "${@:4}" - -
}

# largest_difference FLOATS FLOATS
largest_difference() {
    paste <(od -An -v -tf4 -w4 "$1") <(od -An -v -tf4 -w4 "$2") |
        awk '{ d = $1 > $2 ? $1 - $2 : $2 - $1; if (d > most) most = d } END { print most + 0 }'
}

test_the_signal_is_checked_exported_and_hashed() {
    model_with coded
    model_with display
    model_with log
    expect_failure 1 'log/manifest.json.*signal.*display.*coded' nrtool model info log
    expect_equal "$(nrtool model info display | tail -n +2)" "$(nrtool model info builtin@2 | tail -n +2)"
    [ "$(nrtool model info coded | grep ^hash)" != "$(nrtool model info display | grep ^hash)" ]
    nrtool model export --compact coded again
    expect_equal "$(nrtool model info again | tail -n +2)" "$(nrtool model info coded | tail -n +2)"
    nrtool model info again | grep -Eq '^signal +coded$'
}

test_pq_and_hlg_reach_the_network_as_their_codes() {
    skip_if_sanitized
    model_with coded
    noisy yuv420p10le >in.yuv
    through builtin@2 yuv420p10le bt709 --in-matrix bt2020nc <in.yuv >wanted.yuv
    [ "$(cksum <in.yuv)" != "$(cksum <wanted.yuv)" ]
    for transfer in smpte2084 arib-std-b67; do
        through coded yuv420p10le $transfer --in-matrix bt2020nc --in-primaries bt2020 <in.yuv | cmp - wanted.yuv
    done
}

# The codes are halves, so that the proxy is the same both ways.
test_linear_light_goes_through_the_log_curve() {
    skip_if_sanitized
    model_with coded
    noisy gbrpf32le | floats 'int($_ * 1024) / 1024' >codes.raw
    floats '(2 ** (14 * $_) - 1) / 64' <codes.raw >light.raw
    through builtin@2 gbrpf32le bt709 <codes.raw >wanted.raw
    through coded gbrpf32le linear --in-primaries bt2020 <light.raw >out.raw
    floats 'log(1 + 64 * $_) / log(2) / 14' <out.raw >got.raw
    awk -v change="$(largest_difference codes.raw wanted.raw)" -v miss="$(largest_difference got.raw wanted.raw)" \
        'BEGIN { exit !(change > 0.02 && miss < 1e-5) }'
}

# spread FILE: the standard deviation of its luma.
spread() {
    head -c $((${SIZE/x/*})) "$1" | od -An -v -tu1 -w1 | awk '{ s += $1; q += $1 * $1 } END { print sqrt(q / NR - (s / NR) ^ 2) }'
}

test_only_the_unclamped_signal_shows_what_is_above_white() {
    skip_if_sanitized
    model_with coded
    model_with unclamped
    ffmpeg -v error -f lavfi -i "color=s=$SIZE,geq=238:128:128,noise=c0s=10" -frames:v 1 -f rawvideo - >in.yuv
    for model in coded unclamped; do
        through $model yuv420p bt709 <in.yuv >$model.yuv
        noisy gbrp | through $model gbrp bt709 >$model.rgb
    done
    cmp coded.rgb unclamped.rgb
    awk -v before="$(spread in.yuv)" -v coded="$(spread coded.yuv)" -v unclamped="$(spread unclamped.yuv)" \
        'BEGIN { exit !(coded > 0.75 * before && unclamped < 0.5 * before) }'
}

test_a_pass_after_an_unclamped_one_is_replayed() {
    skip_if_sanitized
    model_with unclamped
    ffmpeg -v error -f lavfi -i "color=s=$SIZE,geq=226:128:128,noise=c0s=20" -frames:v 1 -f rawvideo - |
        through unclamped yuv420p bt709 --then builtin@2 --capture captures >out.yuv
    nrtool parity --route cpu --repeat 1 -m builtin@2 captures/frame-000000
}

test_paper_white_scales_linear_light() {
    skip_if_sanitized
    model_with coded
    noisy gbrpf32le >in.raw
    for model in coded builtin@2; do
        through $model gbrpf32le linear <in.raw | floats '16 * $_' >wanted.raw
        floats '16 * $_' <in.raw | through $model gbrpf32le linear --paper-white $((16 * 203)) | cmp - wanted.raw
    done
}

run_tests "$@"
