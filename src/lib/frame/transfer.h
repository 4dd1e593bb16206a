/* Transfer curves, for both C and GLSL. PQ and HLG are BT.2100's, with the display's peak as 1. */
#ifndef NR_FRAME_TRANSFER_H
#define NR_FRAME_TRANSFER_H

#include "frame/maths.h"

/* IEC 61966-2-1. The long literals of these two are 1 / 2.4, 1 / 12.92 and 1 / 1.055. */
STEP float srgb_encode(float light)
{
    return light <= 0.0031308F ? 12.92F * light : 1.055F * power(light, 0.416666667F) - 0.055F;
}

STEP float srgb_decode(float signal)
{
    return signal <= 0.04045F ? signal * 0.0773993808F : power((signal + 0.055F) * 0.947867299F, 2.4F);
}

/* Squeezes all light above 0.75 into what is left below 1. OpenDLSS-NR documents the curve. */
STEP float shoulder(float light)
{
    return light <= 0.75F ? light : 0.75F + 0.25F * (1.0F - exponential(-5.77078F * (light - 0.75F)));
}

/* log2(1 + 64 light) / 14: straight below 1/64 of white, and 1 at 256 times white. */
CONSTANT float LOG_TOE = 1.0F / 64.0F;
CONSTANT float LOG_RANGE = 9.70406053F; /* 14 ln 2 */

/* The long literal is 1 / LOG_RANGE. */
STEP float log_encode(float light)
{
    return logarithm(1.0F + 64.0F * greater(light, 0.0F)) * 0.103049646F;
}

/* What `light` gains when its code rises by `change`: a factor, so it holds beyond the curve's end too. */
STEP float log_gain(float light, float change)
{
    const float seen = greater(light, 0.0F);
    return greater((seen + LOG_TOE) * (exponential(LOG_RANGE * change) - 1.0F), -seen);
}

/*
 * The standard has light = ((p - c1) / (c2 - c3 p))^(1 / m1), with p = signal^(1 / m2). p is always near 1,
 * so in floats those differences would lose bits that 16-bit codes need. Here both are written in 1 - p.
 */
CONSTANT float PQ_M1 = 2610.0F / 16384.0F;
CONSTANT float PQ_M2 = 2523.0F / 32.0F;
CONSTANT float PQ_C3 = 2392.0F / 128.0F;
CONSTANT float PQ_GAP = 672.0F / 4096.0F; /* 1 - c1, and c2 - c3 */

/* The long literals are 1 / PQ_M2 and 1 / PQ_M1. */
STEP float pq_decode(float signal)
{
    if (signal < 1e-6F)
        return 0.0F;
    const float below_one = -exp_minus_one(logarithm(signal) * 0.0126833135F);
    return power((PQ_GAP - below_one) * reciprocal(PQ_GAP + PQ_C3 * below_one), 6.27739464F);
}

STEP float pq_encode(float light)
{
    const float y = power(light, PQ_M1);
    return exponential(PQ_M2 * log_one_plus(PQ_GAP * (y - 1.0F) * reciprocal(1.0F + PQ_C3 * y)));
}

CONSTANT float HLG_A = 0.17883277F;
CONSTANT float HLG_B = 0.28466892F;
CONSTANT float HLG_C = 0.55991073F;

/* The long literal is 1 / HLG_A. */
STEP float hlg_to_scene(float signal)
{
    if (signal <= 0.5F)
        return signal * signal * (1.0F / 3.0F);
    return (exponential((signal - HLG_C) * 5.59181631F) + HLG_B) * (1.0F / 12.0F);
}

STEP float hlg_from_scene(float scene)
{
    return scene <= 0.0833333333F ? square_root(3.0F * scene)
                                  : HLG_A * logarithm(12.0F * scene - HLG_B) + HLG_C;
}

STEP float bt2100_luminance(Rgb c)
{
    return 0.2627F * c.r + 0.678F * c.g + 0.0593F * c.b;
}

/* At 1,000 nits, where the system gamma is 1.2. */
STEP Rgb hlg_decode(Rgb signal)
{
    const Rgb scene = EACH(hlg_to_scene, signal);
    return rgb_scale(scene, power(bt2100_luminance(scene), 0.2F));
}

STEP Rgb hlg_encode(Rgb light)
{
    const Rgb scene = rgb_scale(light, power(bt2100_luminance(light), -1.0F / 6.0F));
    return EACH(hlg_from_scene, scene);
}

#endif
