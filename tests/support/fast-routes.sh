# shellcheck shell=bash
# The cases that every fast route must pass: its pictures beside the exact ones. Source it after lib.sh, and define
# ROUTES and need_routes. It prints what it measures. NRFILTER_TEST_CLIPS names real clips. It needs no jq, so
# that it runs on a bare host.
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"

export NRFILTER_MODEL=builtin
read -ra REAL_CLIPS <<<"${NRFILTER_TEST_CLIPS:-$CLIPS/cockatoo.mp4 /usr/share/doc/opencv-doc/examples/data/vtest.avi}"
exec 5>&1

# psnr A B [FIRST END]: over all planes of those frames.
psnr() {
    local part="trim=start_frame=${3:-0}:end_frame=${4:-300}"
    ffmpeg -nostdin -i "$1" -i "$2" -lavfi "[0]${part}[a]; [1]${part}[b]; [a][b]psnr" -f null - 2>&1 |
        sed -n 's/.* average:\([0-9.]*\) .*/\1/p'
}

# worst_step LOG
worst_step() { figure "the worst step is $(grep -v FAIL "$1" | sed '/RUN.*self_test/,$d' | grep -o '[0-9.]*%' | sort -g | tail -n 1) off the plain C"; }

test_noisy_clips_come_out_like_the_exact_ones() {
    need_routes
    local clip route change apart early late exact fast
    for clip in "${REAL_CLIPS[@]}"; do
        [ -f "$clip" ] || skip "there is no $clip; set NRFILTER_TEST_CLIPS"
        ff -stream_loop 1 -i "$clip" -frames:v 300 -s 640x360 -pix_fmt yuv420p clean.y4m
        ff -i clean.y4m -vf noise=c0s=20:c1s=10:c2s=10:allf=t:all_seed=1 noisy.y4m
        nrfilter -y --exact --scene-cut off noisy.y4m exact.y4m
        change=$(psnr exact.y4m noisy.y4m) exact=$(psnr exact.y4m clean.y4m)
        for route in "${ROUTES[@]}"; do
            nrfilter -y --route "$route" --scene-cut off noisy.y4m fast.y4m
            apart=$(psnr fast.y4m exact.y4m) fast=$(psnr fast.y4m clean.y4m)
            early=$(psnr fast.y4m exact.y4m 10 60) late=$(psnr fast.y4m exact.y4m 250 300)
            figure "${clip##*/}, $route: exact to noisy $change dB, fast to exact $apart (early $early, late $late);" \
                "to clean, exact $exact and fast $fast"
            expect_true "$apart >= $change + 17 && $late >= $change + 17 && $late >= $early - 1"
            expect_true "$fast >= $exact - 0.05 && $fast <= $exact + 0.05"
        done
    done
}

# Relighting is deeper than the denoiser, and a rounding that falls the other way moves a whole shadow a little.
test_a_relit_pan_comes_out_like_the_exact_one() {
    need_routes
    local -x NRFILTER_MODEL=builtin:relight
    local route change apart early late
    make_yard_pan plain.y4m 100
    nrfilter --exact plain.y4m exact.y4m
    change=$(psnr exact.y4m plain.y4m)
    for route in "${ROUTES[@]}"; do
        nrfilter -y --route "$route" plain.y4m fast.y4m
        apart=$(psnr fast.y4m exact.y4m) early=$(psnr fast.y4m exact.y4m 10 40) late=$(psnr fast.y4m exact.y4m 70 100)
        figure "yard, $route: exact to plain $change dB, fast to exact $apart (early $early, late $late)"
        expect_true "$apart >= $change + 17 && $late >= $change + 17"
    done
}

test_a_job_goes_on_with_its_route_and_repeats_exactly() {
    need_routes
    make_shots in.mp4 4
    local route=${ROUTES[-1]}
    make_flows 12
    nrfilter --route "$route" --motion-in flow%d.flo -c ffv1 in.mp4 whole.mkv
    rm flow6.flo
    expect_failure 1 flow6.flo nrfilter --route "$route" --motion-in flow%d.flo -c ffv1 --resume --checkpoint 0 in.mp4 out.mkv
    make_flows 12
    nrfilter --motion-in flow%d.flo -c ffv1 --resume --stats stats.json in.mp4 out.mkv
    grep -Eq "\"route\":[[:space:]]*\"$route\"" stats.json
    expect_same video_sums out.mkv whole.mkv
}

test_a_suite_with_a_tolerance() {
    need_routes
    ff -i "${REAL_CLIPS[0]}" -frames:v 10 -s 320x180 -vf noise=alls=20:allf=t in.y4m
    echo '{"videos": ["in.y4m"], "optionSets": [{"name": "near", "minPsnr": 48, "options": []}]}' >suite.json
    nrtool regress record suite.json
    local route
    for route in "${ROUTES[@]}"; do
        nrtool regress check --route "$route" suite.json | tee cases.txt
        grep -q '^passed .* from "ada" to "fast"' cases.txt
        expect_failure 1 'cases failed' nrtool regress check --route "$route" --model synthetic suite.json
    done
}

test_fast_and_exact_chunks_join_with_a_warning() {
    need_routes
    make_shots in.mp4 4
    nrtool split in.mp4 plan.json --chunks 2
    nrfilter --route "${ROUTES[0]}" --plan plan.json --chunk 0 in.mp4 0.mkv
    nrfilter --route cpu --plan plan.json --chunk 1 in.mp4 1.mkv
    expect_failure 0 'only some chunks took a fast route' nrtool join plan.json out.mkv 0.mkv 1.mkv
    expect_same video_times out.mkv in.mp4
}
