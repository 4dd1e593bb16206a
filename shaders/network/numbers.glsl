// base/arithmetic.h on 32-bit floats, four at a time. A half is held as the float of the same value.
// Every product here is exact, so it does not matter whether fma() is fused, and no value is a denormal.
// `precise` does not reach an fma(), so none feeds another but through mul_add().
// What is relied on, and self-tested, is that sums round to even and that infinities and NaNs spread.
#extension GL_EXT_control_flow_attributes : require

#include "route/vulkan/shader/parameters.h"

layout(local_size_x = GROUP_THREADS) in;

layout(push_constant) uniform Push {
    ShaderParameters job;
};

layout(binding = BIND_WEIGHTS) restrict readonly buffer Weights {
    uint weights[];
};
layout(binding = BIND_INPUT) restrict readonly buffer Input {
    uint inputs[];
};
layout(binding = BIND_RESIDUAL) restrict readonly buffer Residual {
    uint residual[];
};
layout(binding = BIND_CODES) writeonly buffer Codes {
    uint codes_out[];
};
layout(binding = BIND_HALVES) writeonly buffer Halves {
    uvec2 halves_out[];
};

const uint SIGN = 0x80000000u;
const uint EXPONENT = 0x7f800000u;
const float LARGEST_HALF = 65504.0;
const float LEAST_NORMAL_HALF = 1.0 / 16384.0;
const float LEAST_NORMAL_E4M3 = 1.0 / 64.0;

#define BITS(x) floatBitsToUint(x)
#define FLOATS(x) uintBitsToFloat(x)

bvec4 is_nan(vec4 x)
{
    return greaterThan(BITS(x) & ~SIGN, uvec4(EXPONENT));
}

// The power of two at or below |x|.
vec4 binade(vec4 x)
{
    return FLOATS(BITS(x) & EXPONENT);
}

vec4 with_sign(vec4 magnitude, uvec4 sign_source)
{
    return FLOATS(BITS(magnitude) | (sign_source & SIGN));
}

// Rounds to a multiple of top / 1024, by adding 1.5 * 2^13 tops: a float of that size has that last bit.
vec4 round_below(vec4 x, vec4 top)
{
    precise vec4 rounded = fma(top, vec4(12288.0 * job.one), x) - top * 12288.0;
    return rounded;
}

// round_half() for a value that is known to be 0 or in the range of the normal halves.
vec4 round_normal(vec4 x)
{
    return round_below(x, binade(x));
}

// Gives +0 for all that rounds to zero.
vec4 round_sum(vec4 x)
{
    vec4 rounded = round_below(x, clamp(binade(x), LEAST_NORMAL_HALF, 65536.0));
    vec4 infinity = FLOATS((BITS(rounded) & SIGN) | EXPONENT);
    return mix(rounded, infinity, greaterThan(abs(rounded), vec4(LARGEST_HALF)));
}

vec4 round_half(vec4 x)
{
    return with_sign(round_sum(x), BITS(x));
}

// Rounding twice is harmless in a sum of two halves.
vec4 half_add(vec4 a, vec4 b)
{
    precise vec4 sum = a + b;
    return round_half(sum);
}

vec4 half_mul(vec4 a, vec4 b)
{
    precise vec4 product = a * b;
    return round_half(product);
}

// The float sum is rounded to odd, from its exact error, so that the rounding to half is the only one.
vec4 half_fma(vec4 a, vec4 b, vec4 c)
{
    precise vec4 product = a * b;
    precise vec4 sum = product + c;
    bvec4 c_is_larger = greaterThan(abs(c), abs(product));
    precise vec4 absorbed = sum * job.one - mix(product, c, c_is_larger);
    precise vec4 error = mix(c, product, c_is_larger) - absorbed;
    uvec4 odd = (BITS(sum) - ((BITS(sum) ^ BITS(error)) >> 31)) | 1u;
    bvec4 is_inexact = lessThan((BITS(error) & ~SIGN) - 1u, uvec4(EXPONENT - 1u));
    return round_half(mix(sum, FLOATS(odd), is_inexact));
}

// `fields` are a narrow format's exponent and fraction, moved to a float's places and rebiased: by 127 - 15
// for a half, and by 127 - 7 for E4M3. A subnormal then reads as (least_normal + its value) / 2.
vec4 widen(uvec4 fields, float least_normal)
{
    precise vec4 subnormal = FLOATS(fields) * 2.0 - least_normal;
    return FLOATS(min(ivec4(fields), floatBitsToInt(subnormal)));
}

vec4 unpack_halves(uint low, uint high)
{
    uvec4 halves = uvec4(low << 16, low, high << 16, high);
    uvec4 fields = (halves & 0x7fff0000u) >> 3;
    vec4 magnitude = widen(fields + (112u << 23), LEAST_NORMAL_HALF);
    bvec4 is_special = greaterThanEqual(fields, uvec4(31u << 23));
    return with_sign(mix(magnitude, FLOATS(fields | EXPONENT), is_special), halves);
}

// x holds halves. Adding 0.5 leaves a subnormal's fraction in the float's last bits.
uvec2 pack_halves(vec4 x)
{
    precise vec4 shifted = abs(x) + 0.5;
    uvec4 normal = min(((BITS(x) & ~SIGN) >> 13) - (112u << 10), 0x7c00u);
    uvec4 halves = mix(normal, BITS(shifted) & 0x3ffu, lessThan(abs(x), vec4(LEAST_NORMAL_HALF)));
    halves = mix(halves | (BITS(x) >> 16 & 0x8000u), uvec4(0x7fff), is_nan(x));
    return halves.xz | halves.yw << 16;
}

uvec4 bytes_of(uint word)
{
    return uvec4(word) >> uvec4(0, 8, 16, 24) & 0xffu;
}

// Neither weights nor results hold a NaN code.
vec4 unpack_codes(uint word)
{
    uvec4 codes = bytes_of(word);
    vec4 magnitude = widen(((codes & 0x7fu) << 20) + (120u << 23), LEAST_NORMAL_E4M3);
    return with_sign(magnitude, codes << 24);
}

// Rounds to half and then to E4M3. Adding 2^20 tops leaves the significand, in eighths, in the last bits. The
// code is that plus 8 for each exponent above -6, whose field in a float is 121.
uvec4 quantize(vec4 x)
{
    vec4 magnitude = round_normal(min(abs(x), 448.0));
    vec4 top = max(binade(magnitude), LEAST_NORMAL_E4M3);
    precise vec4 shifted = fma(top, vec4(1 << 20), magnitude);
    uvec4 codes = (BITS(top) >> 20) + (BITS(shifted) & 31u) - (121u << 3);
    return mix(codes | (BITS(x) >> 24 & 0x80u), uvec4(0), is_nan(x));
}

// Four floats among the weights.
vec4 weight_vector(int word)
{
    return FLOATS(uvec4(weights[word], weights[word + 1], weights[word + 2], weights[word + 3]));
}

// 2^-n, where x is 2^n: the fields of the two add up to 2 * 127.
vec4 inverse_power(vec4 x)
{
    return FLOATS((254u << 23) - BITS(x));
}

// Finishes rcp or rsqrt: the table's entry times `scale`, but for zeros, infinities and NaNs.
vec4 look_up(int table, uvec4 index, vec4 scale, vec4 x)
{
    index += uint(table);
    uvec4 entries = uvec4(weights[index.x], weights[index.y], weights[index.z], weights[index.w]);
    precise vec4 result = FLOATS(entries) * scale;
    uvec4 magnitude = BITS(x) & ~SIGN;
    result = mix(result, FLOATS(magnitude ^ EXPONENT), equal(magnitude, uvec4(0)));
    result = mix(result, vec4(0), equal(magnitude, uvec4(EXPONENT)));
    return mix(with_sign(round_sum(result), BITS(x)), x, is_nan(x));
}

vec4 half_rcp(vec4 x)
{
    return look_up(RCP_TABLE, BITS(x) >> 13 & 0x3ffu, inverse_power(binade(x)), x);
}

// x is not negative.
vec4 half_rsqrt(vec4 x)
{
    uvec4 biased = (BITS(x) & ~SIGN) + (127u << 23); // the exponent's bias is now even
    return look_up(RSQRT_TABLE, biased >> 13 & 0x7ffu, inverse_power(FLOATS(biased >> 1 & EXPONENT)), x);
}

// `quad` counts the tensor's elements in fours, here and below.
vec4 load_residual(int quad)
{
    if (job.residual_bytes == 2)
        return unpack_halves(residual[2 * quad], residual[2 * quad + 1]);
    return unpack_codes(residual[quad]);
}

void store(int quad, vec4 x)
{
    if (job.writes_codes != 0) {
        uvec4 codes = quantize(x) << uvec4(0, 8, 16, 24);
        codes_out[quad] = codes.x | codes.y | codes.z | codes.w;
    }
    if (job.writes_halves != 0)
        halves_out[quad] = pack_halves(x);
}
