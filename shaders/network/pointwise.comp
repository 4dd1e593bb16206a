// The steps between blocks that need no tile. A thread makes four channels of one token.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "network/numbers.glsl"

vec4 input_halves(int quad)
{
    return unpack_halves(inputs[2 * quad], inputs[2 * quad + 1]);
}

// 2^exp(x), or 0 for a zero.
vec4 half_power(vec4 x)
{
    return mix(max(binade(x), LEAST_NORMAL_HALF), vec4(0), equal(x, vec4(0)));
}

bvec4 is_finite(vec4 x)
{
    return notEqual(BITS(x) & EXPONENT, uvec4(EXPONENT));
}

// Exact, but that the bits beyond a float's are kept as one sticky bit.
vec4 to_float(ivec4 total)
{
    uvec4 magnitude = uvec4(abs(total));
    uvec4 sticky = (magnitude | (magnitude & 127u) + 127u) & ~127u;
    return with_sign(vec4(mix(magnitude, sticky, greaterThan(magnitude, uvec4(1 << 24)))), uvec4(total));
}

vec4 dot16(int token, int channel)
{
    vec4 sum = vec4(0);
    uvec4 all_finite = uvec4(1);
    for (int first = 0; first < job.input_channels; first += 8) {
        int quad = token * job.input_channels + first >> 2;
        mat2x4 row = mat2x4(input_halves(quad), input_halves(quad + 1));
        precise vec4 products[8];
        precise vec4 top = max(half_power(sum), 1.0 / (1 << 21));
        [[unroll]] for (int k = 0; k < 8; k++) {
            vec4 a = vec4(row[k / 4][k % 4]);
            vec4 w = weight_vector(job.matrix + (first + k) * job.channels + channel);
            products[k] = a * w;
            all_finite &= uvec4(is_finite(products[k]));
            top = max(top, half_power(a) * half_power(w));
        }
        precise vec4 scale = inverse_power(top) * float(1 << 24);
        ivec4 total = ivec4(sum * scale);
        [[unroll]] for (int k = 0; k < 8; k++)
            total += ivec4(products[k] * scale);
        precise vec4 exact = to_float(total) * inverse_power(scale);
        sum = mix(sum, round_sum(exact), is_finite(sum));
    }
    return FLOATS(mix(uvec4(~SIGN), BITS(sum), bvec4(all_finite)));
}

int input_quad(ivec2 at, int channel)
{
    return (at.y * job.input_width + at.x) * job.channels + channel >> 2;
}

vec4 pair_sum(ivec2 at, int channel)
{
    int quad = input_quad(at, channel);
    return half_add(input_halves(quad), input_halves(quad + (job.channels >> 2)));
}

vec4 pool(ivec2 at, int channel)
{
    if (2 * at.x >= job.input_width || 2 * at.y >= job.input_height)
        return vec4(0);
    return half_mul(half_add(pair_sum(2 * at, channel), pair_sum(2 * at + ivec2(0, 1), channel)), vec4(0.25));
}

// The lower level's term of a merge, which serves 2x2 tokens.
vec4 below(ivec2 at, int channel)
{
    int quad = input_quad(at >> 1, channel);
    if (job.mode == POINTWISE_POST_MERGE)
        return half_mul(unpack_codes(inputs[quad]), weight_vector(job.extra + channel));
    return job.input_channels == 0 ? vec4(0) : input_halves(quad);
}

vec4 merge(int quad, ivec2 at, int channel)
{
    return half_fma(load_residual(quad), weight_vector(job.residual_scale + channel), below(at, channel));
}

void main()
{
    int quad = (int(gl_WorkGroupID.y) + job.first_group) * GROUP_THREADS + int(gl_LocalInvocationIndex);
    int token = int(uint(4 * quad) / uint(job.channels));
    int channel = 4 * quad - token * job.channels;
    ivec2 at = ivec2(uint(token) % uint(job.width), uint(token) / uint(job.width));
    if (at.y >= job.height)
        return;
    vec4 result;
    if (job.mode == POINTWISE_DOT16)
        result = dot16(token, channel);
    else if (job.mode == POINTWISE_POOL)
        result = pool(at, channel);
    else
        result = merge(quad, at, channel);
    store(quad, result);
}
