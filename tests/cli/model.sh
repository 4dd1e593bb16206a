#!/bin/bash
# Model directories: written, read as other writers leave them, and refused when they are wrong.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

make-model "$SCRATCH/good" shallow
hash_of() {
    nrtool model info "$1" | sed -n 's/^hash  *//p'
}
good_hash=$(hash_of "$SCRATCH/good")

# Makes m, a copy of the good model whose manifest has been through a jq filter.
edited() {
    rm -rf m
    cp -r "$SCRATCH/good" m
    jq "$@" "$SCRATCH/good/manifest.json" >m/manifest.json
}

# refused PATTERN: m is refused in one line, and nothing is exported from it.
refused() {
    expect_failure 1 "$1" nrtool model export m out
    expect_equal "$(wc -l <stderr.txt)" 1
    [ ! -e out ] || fail "an output was left"
}

# Makes the manifest agree with m's first stage again.
reseal() {
    local stage=m/model/stages/s00.bin
    jq --arg hash "$(sha256sum <$stage | cut -c1-64)" --argjson size "$(wc -c <$stage)" \
        '.stages[0] |= (.sha256 = $hash | .packedByteLength = $size)' m/manifest.json >manifest.json
    mv manifest.json m
}

# poke OFFSET BYTES: into m's first stage.
poke() {
    printf %b "$2" | dd of=m/model/stages/s00.bin bs=1 seek="$1" conv=notrunc status=none
    reseal
}

test_synth_writes_the_known_stages() {
    local blocks
    for blocks in 71 31; do
        nrtool model synth $blocks --blocks $blocks
        (cd $blocks && sha256sum --check --quiet "$SOURCE/tests/vectors/model-$blocks.sha256")
    done
    expect_equal "$(jq '.tensors | length' 71/manifest.json 31/manifest.json | xargs)" "153 77"
    expect_equal "$(hash_of 71)" "$(hash_of synthetic)"
    expect_failure 1 '31/manifest.json: it already exists' nrtool model synth 31 --blocks 31 --seed 2
    nrtool model synth 31 --blocks 31 --seed 2 -y
    if (cd 31 && sha256sum --check --status "$SOURCE/tests/vectors/model-31.sha256"); then
        fail "the seed changed nothing"
    fi
}

# Checkpoints and baselines store it.
test_the_hash_never_changes() {
    expect_equal "$good_hash" 8d1ffcf1ff10e5e18eebbb3b16ed0430857136f0ea32860c3f7585ad91aa4230
}

test_export_keeps_the_weights() {
    nrtool model export "$SCRATCH/good" 'a folder/full'
    expect_equal "$(hash_of 'a folder/full/')" "$good_hash"
    nrtool model export --compact 'a folder/full' compact
    diff -r compact "$SCRATCH/good"
    make-model changed changed
    [ "$(hash_of changed)" != "$good_hash" ] || fail "one weight did not change the hash"
    NRFILTER_MODEL=compact nrtool model info | grep -x 'live blocks  6'
}

test_other_writers_forms_read_the_same() {
    edited '.note = {a: [1]} | .stages |= (reverse | map(.sha256 |= ascii_upcase))
        | .tensors |= (reverse | map(del(.parameter)) + [{name: "unknown"}])'
    expect_equal "$(hash_of m)" "$good_hash"
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SCRATCH/good/manifest.json"; } >m/manifest.json
    expect_equal "$(hash_of m)" "$good_hash"

    # Unaligned records with trailing bytes, and one without its last padding.
    edited '(.tensors[] | select(.stage == "s00")) |= (.stageOffset += 3 | .byteLength += 5) | .tensors[0].byteLength -= 21'
    { printf abc && cat "$SCRATCH/good/model/stages/s00.bin" && printf trail; } >m/model/stages/s00.bin
    reseal
    expect_equal "$(hash_of m)" "$good_hash"

    # Download caches link each file to a store elsewhere.
    mv m/model/stages/s00.bin blob
    ln -s "$PWD/blob" m/model/stages/s00.bin
    expect_equal "$(hash_of m)" "$good_hash"
}

test_nan_codes_count_as_zero() {
    edited .
    poke 0 '\0\0'
    local zeroed
    zeroed=$(hash_of m)
    [ "$zeroed" != "$good_hash" ] || fail "the weights were zero already"
    poke 0 '\x7f\xff'
    expect_equal "$(hash_of m)" "$zeroed"
}

test_damaged_stages_are_refused() {
    local stage=m/model/stages/s00.bin
    edited .
    printf x | dd of=$stage bs=1 seek=100 conv=notrunc status=none
    refused "$stage: it is damaged"
    truncate -s -1 $stage
    refused "$stage: it has [0-9]+ bytes, but the manifest says"
    rm $stage
    refused "$stage: No such file"
    mkfifo $stage
    refused "$stage: not a regular file"
}

test_bad_manifests_are_refused() {
    local filter pattern
    while IFS=';' read -r filter pattern; do
        edited "$filter"
        refused "m/manifest.json: .*$pattern"
    done <<'EOF'
.totals.blockCount = 70;71 or 31 blocks, not 70
.totals.blockCount = 71;too short
del(.totals);totals
.stages = {};stages
.stages[0] = 7;stages\[0\]
.stages[0].sha256 = "abc";64 hex digits
.stages[1].id = "s00";same "id"
.stages[0].file = "../manifest.json";\.\./manifest.json
.stages[0].file = "stages/../../../good/model/stages/s00.bin";\.\./good
.stages[0].file = "/dev/null";/dev/null
.stages[0].packedByteLength = 1e30;packedByteLength
.stages += [range(1024) as $i | .stages[1] | .id = "\($i)"];at most 1024 stages
.tensors[0].stageOffset = 18446744073709551600;stageOffset
.tensors[0].stageOffset = -16;stageOffset
.tensors[0].stageOffset = 0.5;stageOffset
.tensors[0].byteLength = 4294967312;byteLength
.tensors[0] |= (.stageOffset = 1073741824 | .byteLength = 1073741824);past the end
.tensors[0].byteLength -= 17;block0.layer0.layer: it is too short
.tensors[0].stage = "s99";"s99" is not listed
.tensors += [.tensors[0]];listed twice
del(.tensors[-1]);block30.layer0.blend_scale is missing
EOF
    head -c 500 "$SCRATCH/good/manifest.json" >m/manifest.json
    refused 'm/manifest.json'
}

test_what_is_no_model_is_named() {
    expect_failure 1 'absent: No such file' nrtool model info absent
    expect_failure 1 'manifest.json: No such file' nrtool model info .
    expect_failure 1 'manifest.json: not a model' nrtool model info "$SCRATCH/good/manifest.json"
}

test_a_failed_export_leaves_the_old_model() {
    make-model old changed
    cp -r old before
    (ulimit -f 1000 && expect_failure 1 'File too large' nrtool model export -y "$SCRATCH/good" old)
    diff -r before old
}

run_tests "$@"
