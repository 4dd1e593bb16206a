/* Native noise: the features' first three lanes as NVIDIA's approximate instructions give them. */
#include "frame/noise.h"
#include "ptx/dialect.h"

INLINE float uniform(uint32_t value)
{
    return (float)noise_uniform(value) * 0x1p-24F;
}

/* sqrt(-2 ln u). The bits are those of ln 2. */
INLINE float radius(uint32_t value)
{
    return approximate_sqrt(approximate_log2(uniform(value)) * float_from_bits(0x3f317218) * -2.0F);
}

/* The bits are those of 2 pi. */
INLINE float angle(uint32_t value)
{
    return uniform(value) * float_from_bits(0x40c90fdb);
}

KERNEL(native_noise, (NativeNoise noise))
{
    LAUNCH_BOUNDS(PLAIN_THREADS, 1);
    const uint32_t pixel = block_index() * PLAIN_THREADS + thread_index();
    if (pixel >= noise.pixels)
        return;
    const uint32_t base =
        noise_base((int)(pixel % noise.width), (int)(pixel / noise.width), load_word(noise.seed));
    const float first = radius(base * 0x2c9277b5U + 0xac564b05U);
    const float turn = angle(base * 0xfa6dc5f9U + 0x4712a88eU);
    const float last =
        radius(base * 0xcaa5b80dU + 0x21dd796bU) * approximate_cos(angle(base * 0x83232c31U + 0x3463e0acU));
    const Address to = noise.features + (Address)pixel * 32;
    store_word(to, floats_to_pair(first * approximate_cos(turn), first * approximate_sin(turn)));
    store_word(to + 4, permute_bytes(floats_to_pair(last, 0), load_fresh_quad(to).word[1], 0x7610));
}
