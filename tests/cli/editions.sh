#!/bin/bash
# Work that was stored with an earlier edition of a built-in model goes on with that edition.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/pipeline.sh
. "$SOURCE/tests/support/pipeline.sh"
unset NRFILTER_MODEL

FIRST=8dc9c7cb39f024c3f8cd932347dbe56d5c4eca57bdc7582a24a7c8548d233896
SECOND=f1c1622f11b78e5a6f980e784e836800753bba8aa1cefdbb99ce6f08adc3fb81
THIRD=6b0d1244f1cb2c30c97a5fd4b01f99dcb3d2608ca709e33df4c0f4d163302942
RELIGHT=d6c01ea0ea66e764ad88c804436a2569126918e8ffed241681e2609395f4d087
make_shots "$SCRATCH/in.mp4" 3

hash_of() { nrtool model info "$1" | awk '$1 == "hash" { print $2 }'; }

test_an_edition_never_changes() {
    expect_equal "$(hash_of builtin@1)" $FIRST
    expect_equal "$(hash_of builtin@2)" $SECOND
    expect_equal "$(hash_of builtin@3)" $THIRD
    expect_equal "$(hash_of builtin)" $THIRD
    expect_equal "$(hash_of builtin:relight@1) $(hash_of builtin:relight)" "$RELIGHT $RELIGHT"
    expect_failure 1 'has only builtin:relight@1$' nrtool model info builtin:relight@2
    expect_failure 1 'builtin@4: .*only the editions builtin@1 to builtin@3' nrtool model info builtin@4
    expect_failure 1 'only the editions' nrtool model info builtin@0
    cp -r ../shallow builtin@home
    expect_equal "$(hash_of builtin@home)" "$(hash_of ../shallow)"
}

test_a_built_in_model_s_short_name_is_a_directory_s() {
    expect_failure 1 'no such directory; the built-in model is called builtin:relight$' nrtool model info relight
    cp -r ../shallow relight
    expect_equal "$(hash_of relight)" "$(hash_of ../shallow)"
}

# Two frames of noise, from a file that never changes.
test_an_edition_s_frames_never_change() {
    skip_if_sanitized
    frames() { head -c $((64 * 48 * 3)) "$SOURCE/models/denoise-1.bin" | filter -q -m "$1" --raw 64x48:yuv420p - - | cksum; }
    expect_equal "$(frames builtin@1)" "1874867147 9216"
    expect_equal "$(frames builtin@2)" "3639732069 9216"
    expect_equal "$(frames builtin@3)" "2609264821 9216"
    expect_equal "$(frames builtin:relight@1)" "2004736907 9216"
}

test_the_catalogue_holds_each_model_s_true_hash() {
    local name hash rest
    nrtool model list >list.txt
    grep -E "^builtin@1 +$FIRST " list.txt
    while read -r name hash rest; do
        expect_equal "$(hash_of "$name")" "$hash"
        expect_equal "$(hash_of "builtin:${hash:0:8}")" "$hash"
        [[ $rest != *'also called '* ]] || expect_equal "$(hash_of "${rest##* }")" "$hash"
    done <list.txt
    expect_failure 1 'no such model' nrtool model info builtin:absent
}

# The frame that is cut short stops a job, which leaves its checkpoint behind.
test_a_batch_resumes_each_job_with_its_own() {
    local name
    head -c $((64 * 48 * 5 + 1)) /dev/zero | tee a.raw b.raw >c.raw
    # shellcheck disable=SC2317 # expect_failure calls it
    batch() { plain --raw 64x48:gray --resume --checkpoint 0 -c ffv1 -f matroska --out-dir out "$@"; }
    expect_failure 1 '1 failed' batch -m builtin@1 b.raw
    expect_failure 1 'the model differs: builtin@1 before, builtin@2 now' batch -m builtin@2 b.raw
    expect_failure 1 'builtin@1 before, builtin:relight@1 now' batch -m builtin:relight b.raw
    expect_failure 1 "builtin@1 before, $(hash_of ../shallow | cut -c1-16) now" batch -m ../shallow b.raw
    expect_failure 1 'keeping to builtin@1' batch a.raw b.raw c.raw
    expect_equal "$(grep -c 'model differs' stderr.txt)" 0
    expect_equal "$(for name in a b c; do jq -r .model out/$name.*/checkpoint.json; done | xargs)" \
        "$THIRD $FIRST $THIRD"
}

test_a_resumed_job_equals_an_unbroken_one() {
    skip_if_sanitized
    ff -i ../in.mp4 -frames:v 3 -vf noise=alls=20:allf=t in.y4m
    filter -m builtin@1 -c ffv1 in.y4m whole.mkv
    start_resumable 1 -m builtin@1 --checkpoint 0 -c ffv1 in.y4m out.mkv
    stop_resumable TERM
    filter --resume -c ffv1 --stats stats.json in.y4m out.mkv
    jq -e '.resumed_at > 0' stats.json
    expect_same video_sums whole.mkv out.mkv
}

test_chunks_take_their_plans() {
    chunk() { plain -y --plan plan.json --chunk "$1" -c ffv1 "${@:2}" ../in.mp4 "chunk-$1.mkv"; }
    nrtool split ../in.mp4 new.json --chunks 3
    expect_equal "$(jq .builtin_edition new.json)" 3
    jq '.builtin_edition = 1' new.json >plan.json
    chunk 0 -m builtin@1
    chunk 1
    nrtool split -y ../in.mp4 plan.json --chunks 3
    chunk 2
    nrtool join plan.json out.mkv chunk-?.mkv
    chunk 2 -m builtin@2
    expect_failure 1 'the model differs' nrtool join -y plan.json out.mkv chunk-?.mkv

    nrtool split -y out.mkv plan.json --chunks 3
    expect_equal "$(jq .builtin_edition plan.json)" 3
    jq '.builtin_edition = 4' new.json >plan.json
    expect_failure 1 'begun with builtin@4' chunk 0
    chunk 0 -m ../shallow
}

test_a_plan_holds_each_model_to_an_edition() {
    chunk() { plain -y --plan plan.json --chunk 0 -c ffv1 "$@" ../in.mp4 chunk.mkv; }
    nrtool split ../in.mp4 new.json --chunks 3
    expect_equal "$(jq .relight_edition new.json)" 1
    expect_equal "$(jq '[keys[] | select(endswith("_edition"))] | length' new.json)" \
        "$(nrtool model list | cut -d@ -f1 | sort -u | wc -l)"

    jq '.relight_edition = 2' new.json >plan.json
    nrtool split -y ../in.mp4 plan.json --chunks 3
    expect_failure 1 'begun with builtin:relight@2' chunk -m builtin:relight
    expect_failure 1 'begun with builtin:relight@2' chunk --then builtin:relight --intensity 0
    chunk
    chunk -m builtin:relight@1

    jq 'del(.relight_edition) | .builtin_edition = 2' new.json >plan.json
    chunk -m builtin:relight
    nrtool split -y ../in.mp4 plan.json --chunks 3
    expect_equal "$(jq -c '[.builtin_edition, .relight_edition]' plan.json)" '[2,1]'
}

test_relit_work_names_its_weights_by_their_hash() {
    local -x NRFILTER_MODEL=builtin:relight
    head -c $((64 * 48 * 5 + 1)) /dev/zero >cut.raw
    expect_failure 1 cut.raw plain --raw 64x48:gray --resume --checkpoint 0 -c ffv1 cut.raw out.mkv
    expect_equal "$(jq -r .model out.mkv.*/checkpoint.json)" $RELIGHT

    nrtool split ../in.mp4 plan.json --chunks 1
    plain --plan plan.json --chunk 0 -c ffv1 ../in.mp4 chunk.mkv
    grep -qa $RELIGHT chunk.mkv

    ff -i ../in.mp4 -frames:v 1 a.nut
    jq -n '{videos: ["a.nut"], optionSets: [{name: "off", options: ["--intensity", "0"]}]}' >s.json
    nrtool regress record --route cpu s.json
    grep "^model  *$RELIGHT" s.baselines/off/*.txt
}

test_baselines_are_checked_with_their_own() {
    mkdir suite
    ff -i ../in.mp4 -frames:v 1 suite/a.nut
    cp suite/a.nut suite/b.nut
    write_suite() {
        jq -n "{videos: [\"*.nut\"], optionSets: [{name: \"off\", options: [\"--intensity\", \"0\"]}]} + $1" >suite/s.json
    }
    recorded() { awk '$1 == "model" { print $2 }' suite/s.baselines/off/*.txt | xargs; }
    write_suite '{model: "builtin@1"}'
    nrtool regress record --route cpu suite/s.json
    write_suite '{}'
    nrtool regress record --route cpu suite/s.json --shard 1 --shards 2
    expect_equal "$(recorded)" "$FIRST $THIRD"
    nrtool regress check --route cpu suite/s.json
    expect_failure 1 '1 of 2 cases failed' nrtool regress check --route cpu -m builtin@3 suite/s.json
}

test_a_capture_is_replayed_with_its_own() {
    skip_if_sanitized
    filter -m builtin@1 --frames 1 --capture captures ../in.mp4 out.mkv
    expect_failure 0 'keeping to builtin@1' nrtool parity --route cpu captures/frame-000000
}

run_tests "$@"
