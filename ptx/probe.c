/* The self-test's kernel: the matrix step, dot16 and the scalar functions, on the host's inputs. */
#include <stddef.h>

#include "ptx/half_dot.h"
#include "ptx/stream.h"
#include "ptx/tile.h"

enum { PROBE_WEIGHT_BYTES = PROBE_SLABS * GROUP_CHANNELS * GROUP_CHANNELS };

INLINE void load_raw(Address tensor, Tile tile, Pair *sums)
{
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        sums[i] =
            load_word(tensor + (Address)((tile.index * WARP + lane()) * GROUP_PAIRS + i) * sizeof(Pair));
}

INLINE void probe_product(const Workspace *space, Address round, Tile tile)
{
    Stream stream = resident_stream(space);
    Quad x[PROBE_SLABS];
    Pair sums[GROUP_PAIRS];
    load_groups(x, fragment_address(round + offsetof(ProbeRound, codes), tile, PROBE_SLABS), PROBE_SLABS);
    load_raw(round + offsetof(ProbeRound, seeds), tile, sums);
    multiply(&stream, sums, GROUP_CHANNELS, x, PROBE_SLABS, false);
    multiply_finish(&stream);
    store_raw(round + offsetof(ProbeRound, sums), tile, sums);
}

INLINE void probe_half_dot(HalfWeights adapter, Address round, Tile tile)
{
    Pair sums[GROUP_PAIRS];
    Pair features[GROUP_PAIRS];
    load_raw(round + offsetof(ProbeRound, features), tile, features);
    ROLLED
    for (int is_blackwell = 0; is_blackwell < 2; is_blackwell++) {
        half_dot(sums, GROUP_CHANNELS, features, 16, adapter, is_blackwell, false);
        store_raw(round + (is_blackwell ? offsetof(ProbeRound, adapted[1]) : offsetof(ProbeRound, adapted)),
                  tile, sums);
    }
    native_half_dot(sums, 4, features, 16, adapter.columns);
    store_raw(round + offsetof(ProbeRound, natively_adapted), tile, sums);
}

INLINE Pair through_codes(Pair x)
{
    return low_codes_to_pair(zero_nan_codes(pairs_to_codes(x, x)));
}

INLINE void probe_scalars(Address round, uint32_t index)
{
    const Pair x = load_word(round + offsetof(ProbeRound, scalars) + (Address)index * sizeof(Pair));
    const Pair results[PROBE_COUNT] = {
        [PROBE_QUANTIZE] = through_codes(x),
        [PROBE_ACTIVATION] = through_codes(activate(guard_activation(x))),
        [PROBE_EXP_WINDOW] = exp_window_pair(x),
        [PROBE_EXP_GLOBAL] = exp_global_pair(x),
        [PROBE_RCP] = permute_bytes(rcp_of_low(x), rcp_of_low(pair_swap(x)), 0x7610),
        [PROBE_RSQRT] = permute_bytes(rsqrt_of_low(x), rsqrt_of_low(pair_swap(x)), 0x7610),
    };
    UNROLL
    for (int i = 0; i < PROBE_COUNT; i++)
        store_word(round + offsetof(ProbeRound, results) +
                       (Address)(i * (PROBE_SCALARS / 2) + index) * sizeof(Pair),
                   results[i]);
}

KERNEL(probe_arithmetic, (Probe probe))
{
    LAUNCH_BOUNDS(WARPGROUP, 1);
    DECLARE_WORKSPACE(space, PROBE_WEIGHT_BYTES + ADAPTER_TABLES * FRAGMENT_BYTES, 0, char);
    workspace_init(&space);
    load_resident_weights(&space, probe.weights, WARPGROUP);
    operands_written();
    sync_block();

    const Address round = probe.rounds + (Address)block_index() * sizeof(ProbeRound);
    const Tile tile = {.index = warp_index(), .is_inside = true};
    probe_product(&space, round, tile);
    const uint32_t tables = space.weights + PROBE_WEIGHT_BYTES + lane() * sizeof(Quad);
    probe_half_dot((HalfWeights){tables, probe.adapter_columns}, round, tile);
    for (uint32_t i = thread_index(); i < PROBE_SCALARS / 2; i += WARPGROUP)
        probe_scalars(round, i);
}
