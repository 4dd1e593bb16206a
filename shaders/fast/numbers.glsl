// The network's scalar functions, on pairs of halves. base/arithmetic.c defines them.

#define PAIR(value) f16vec2(float16_t(value))

const float LARGEST_E4M3 = 448.0, LEAST_NORMAL_E4M3 = 1.0 / 64.0, LARGEST_HALF = 65504.0;

// Q for a value that is known to be at most 448. With p the power of two that leads it, 192 p is a half whose
// last place is p / 8, so adding that and taking it away again leaves three bits of fraction, ties to even.
f16vec2 round_to_e4m3(f16vec2 value)
{
    const f16vec2 power = unpackFloat2x16(packFloat2x16(max(abs(value), PAIR(LEAST_NORMAL_E4M3))) & 0x7c007c00u);
    precise f16vec2 rounded = fma(power, PAIR(-192.0), fma(power, PAIR(192.0), value));
    return rounded;
}

f16vec2 quantize(f16vec2 value)
{
    return round_to_e4m3(clamp(value, PAIR(-LARGEST_E4M3), PAIR(LARGEST_E4M3)));
}

// The gate is zero from -4 down, so only the upper end can saturate.
f16vec2 activation(f16vec2 x)
{
    const f16vec2 b = clamp(x, PAIR(-4.0), PAIR(4.0));
    const f16vec2 gate = fma(b, fma(PAIR(-0.055908203125), abs(b), PAIR(0.447265625)), PAIR(0.89453125));
    return round_to_e4m3(min(x * gate, PAIR(LARGEST_E4M3)));
}

// Both exponentials move the fraction of a t between 1 and 2 up into the exponent's field.
f16vec2 raise_fraction(f16vec2 t, int bits)
{
    return unpackFloat2x16((packFloat2x16(t) - 0x3c003c00u) << bits);
}

f16vec2 exp_window(f16vec2 score)
{
    const f16vec2 t = fma(score, PAIR(0.044921875), PAIR(1.30078125));
    return raise_fraction(clamp(t, PAIR(1.03125), PAIR(1.5693359375)), 5);
}

f16vec2 exp_global(f16vec2 score)
{
    const f16vec2 t = fma(score, PAIR(0.08953857421875), PAIR(1.708984375));
    return raise_fraction(clamp(t, PAIR(1.439453125), PAIR(1.9775390625)), 4);
}

// Finite for 0, so that a zero row stays zero without a NaN on the way.
f16vec2 inverse_length(f16vec2 squares)
{
    return min(f16vec2(inversesqrt(vec2(squares))), PAIR(LARGEST_HALF));
}

f16vec2 reciprocal(f16vec2 total)
{
    return f16vec2(1.0 / vec2(total));
}
