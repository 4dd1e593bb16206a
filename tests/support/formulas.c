#include "tests/support/formulas.h"

#include <math.h>

/* BT.2407's and BT.2087's matrices, to more places. */
static const Triple bt2020_to_bt709[] = {{{1.660491002108, -0.587641138789, -0.072849863320}},
                                         {{-0.124550474522, 1.132899897126, -0.008349422604}},
                                         {{-0.018150763355, -0.100578898008, 1.118729661363}}};
static const Triple bt709_to_bt2020[] = {{{0.627403895935, 0.329283038378, 0.043313065687}},
                                         {{0.069097289358, 0.919540395075, 0.011362315566}},
                                         {{0.016391438875, 0.088013307877, 0.895595253248}}};
static const Triple bt709_weights = {{0.2126, 0.7152, 0.0722}};
static const Triple bt2020_weights = {{0.2627, 0.678, 0.0593}};

static const double m1 = 0.1593017578125, m2 = 78.84375, c1 = 0.8359375, c2 = 18.8515625, c3 = 18.6875;
static const double hlg_a = 0.17883277, hlg_b = 0.28466892, hlg_c = 0.55991073;

static double unit(double value)
{
    return fmin(fmax(value, 0), 1);
}

double formula_truncate(double value)
{
    const double step = exp2(fmax(floor(log2(unit(value))), -14) - 10);
    return floor(unit(value) / step) * step;
}

static double dot(Triple a, Triple b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static Triple times(Triple c, double factor)
{
    return (Triple){{c.at[0] * factor, c.at[1] * factor, c.at[2] * factor}};
}

static Triple plus(Triple a, Triple b, double factor)
{
    return (Triple){{a.at[0] + factor * b.at[0], a.at[1] + factor * b.at[1], a.at[2] + factor * b.at[2]}};
}

static Triple each(double (*function)(double), Triple c)
{
    return (Triple){{function(c.at[0]), function(c.at[1]), function(c.at[2])}};
}

static Triple if_bt2020(const PictureFormat *format, const Triple *rows, Triple c)
{
    const bool is_bt2020 = format->red.x > 0.7 && format->planes != PLANES_GREY;
    return is_bt2020 ? (Triple){{dot(rows[0], c), dot(rows[1], c), dot(rows[2], c)}} : c;
}

static double pq_to_nits(double signal)
{
    const double p = pow(unit(signal), 1 / m2);
    return 10000 * pow(fmax(p - c1, 0) / (c2 - c3 * p), 1 / m1);
}

static double nits_to_pq(double nits)
{
    const double y = pow(nits / 10000, m1);
    return pow((c1 + c2 * y) / (1 + c3 * y), m2);
}

static double hlg_to_scene(double signal)
{
    return signal <= 0.5 ? pow(unit(signal), 2) / 3 : (exp((unit(signal) - hlg_c) / hlg_a) + hlg_b) / 12;
}

static double scene_to_hlg(double scene)
{
    return scene <= 1 / 12.0 ? sqrt(3 * scene) : hlg_a * log(12 * scene - hlg_b) + hlg_c;
}

static double not_negative(double value)
{
    return fmax(value, 0);
}

static Triple to_light(Transfer transfer, double paper_white, Triple signal)
{
    if (transfer == TRANSFER_LINEAR)
        return times(signal, 203 / paper_white);
    if (transfer == TRANSFER_PQ)
        return times(each(pq_to_nits, signal), 1 / paper_white);
    const Triple scene = each(hlg_to_scene, signal);
    return times(scene, 1000 * pow(dot(bt2020_weights, scene), 0.2) / paper_white);
}

static Triple from_light(Transfer transfer, double paper_white, Triple light)
{
    if (transfer == TRANSFER_LINEAR)
        return times(light, paper_white / 203);
    const Triple nits = times(each(not_negative, light), paper_white);
    if (transfer == TRANSFER_PQ)
        return each(nits_to_pq, nits);
    const double luminance = dot(bt2020_weights, nits) / 1000;
    return each(scene_to_hlg, times(nits, luminance > 0 ? pow(luminance, -0.2 / 1.2) / 1000 : 0));
}

static double light_to_proxy(double light)
{
    const double v = light > 0.75 ? 0.75 + 0.25 * (1 - exp(-5.77078 * (light - 0.75))) : fmax(light, 0);
    return v <= 0.0031308 ? 12.92 * v : 1.055 * pow(v, 1 / 2.4) - 0.055;
}

static double srgb_to_light(double signal)
{
    return signal <= 0.04045 ? signal / 12.92 : pow((signal + 0.055) / 1.055, 2.4);
}

static double span(const PictureFormat *format, double limited)
{
    if (format->depth == FLOAT_DEPTH)
        return 1;
    return format->full_range ? exp2(format->depth) - 1 : ldexp(limited, format->depth - 8);
}

static double black_code(const PictureFormat *format)
{
    return format->full_range || format->depth == FLOAT_DEPTH ? 0 : exp2(format->depth - 4);
}

static Triple to_signal(const PictureFormat *format, Triple codes)
{
    const Triple levels = times(plus(codes, (Triple){{1, 1, 1}}, -black_code(format)), 1 / span(format, 219));
    if (format->planes != PLANES_YUV)
        return levels;
    const double kr = format->luma_red;
    const double kb = format->luma_blue;
    const double y = levels.at[0];
    const double b = y + 2 * (1 - kb) * (codes.at[1] - exp2(format->depth - 1)) / span(format, 224);
    const double r = y + 2 * (1 - kr) * (codes.at[2] - exp2(format->depth - 1)) / span(format, 224);
    return (Triple){{r, (y - kr * r - kb * b) / (1 - kr - kb), b}};
}

static Triple to_code_change(const PictureFormat *format, Triple change)
{
    if (format->planes == PLANES_RGB)
        return times(change, span(format, 219));
    if (format->planes == PLANES_GREY)
        return (Triple){{dot(bt709_weights, change) * span(format, 219)}};
    const double kr = format->luma_red;
    const double kb = format->luma_blue;
    const double y = dot((Triple){{kr, 1 - kr - kb, kb}}, change);
    return (Triple){{y * span(format, 219), (change.at[2] - y) / (2 - 2 * kb) * span(format, 224),
                     (change.at[0] - y) / (2 - 2 * kr) * span(format, 224)}};
}

Triple formula_codes(const PictureFormat *format, Triple signal)
{
    const double second = format->planes == PLANES_YUV ? exp2(format->depth - 1) : black_code(format);
    return plus((Triple){{black_code(format), second, second}}, to_code_change(format, signal), 1);
}

Triple formula_light(const PictureFormat *format, double paper_white, Triple codes)
{
    return if_bt2020(format, bt2020_to_bt709,
                     to_light(format->transfer, paper_white, to_signal(format, codes)));
}

Triple formula_proxy(const PictureFormat *format, double paper_white, Triple codes)
{
    if (format->transfer == TRANSFER_SDR)
        return each(unit, to_signal(format, codes));
    return each(light_to_proxy, formula_light(format, paper_white, codes));
}

Triple formula_change(const PictureFormat *format, double paper_white, Triple codes, Triple proxy,
                      Triple result)
{
    if (format->transfer == TRANSFER_SDR)
        return to_code_change(format, plus(result, proxy, -1));
    const Triple signal = to_signal(format, codes);
    const Triple gained = plus(each(srgb_to_light, result), each(srgb_to_light, proxy), -1);
    const Triple light =
        plus(to_light(format->transfer, paper_white, signal), if_bt2020(format, bt709_to_bt2020, gained), 1);
    return to_code_change(format,
                          plus(from_light(format->transfer, paper_white, light),
                               format->transfer == TRANSFER_LINEAR ? signal : each(unit, signal), -1));
}

/* By way of hue, saturation and lightness. */
static Triple scale_saturation(Triple c, double factor)
{
    const double high = fmax(fmax(c.at[0], c.at[1]), c.at[2]);
    const double low = fmin(fmin(c.at[0], c.at[1]), c.at[2]);
    if (high == low)
        return c;
    int top = 0;
    while (c.at[top] != high)
        top++;
    const double hue = 2 * top + (c.at[(top + 1) % 3] - c.at[(top + 2) % 3]) / (high - low);
    const double lightness = (high + low) / 2;
    const double saturation = fmin((high - low) / (1 - fabs(2 * lightness - 1)) * factor, 1);
    for (int i = 0; i < 3; i++) {
        const double k = fmod(24 - 4 * i + 2 * hue, 12);
        c.at[i] =
            lightness - saturation * fmin(lightness, 1 - lightness) * fmax(-1, fmin(fmin(k - 3, 9 - k), 1));
    }
    return c;
}

static Triple apply_style(const Look *look, Triple c)
{
    const double t = unit(look->tone);
    if (look->style == STYLE_CINEMATIC)
        return scale_saturation(c, 1 - 0.15 * t);
    for (int i = 0; i < 3; i++) {
        const double v = unit(c.at[i] * exp2(-0.1 * t));
        c.at[i] = unit(v - 0.25 * t * (v * v * (3 - 2 * v) - v));
    }
    return scale_saturation(c, 1 - 0.1 * t);
}

Triple formula_compose(const Look *look, double blend_scale, const Half *head, Triple proxy,
                       const Triple *past, Triple *history)
{
    *history = proxy;
    for (int lane = 0; lane < 4; lane++)
        if (!half_is_finite(head[lane]))
            return proxy;
    const Triple lanes = {{half_to_float(head[0]), half_to_float(head[1]), half_to_float(head[2])}};
    Triple neural = each(unit, plus(proxy, lanes, 0.25));
    if (past)
        neural = plus(neural, plus(*past, neural, -1),
                      unit(blend_scale / (1 + exp(-(double)half_to_float(head[3])))));
    *history = each(formula_truncate, neural);
    const Triple styled = look->style == STYLE_DEFAULT ? neural : apply_style(look, *history);
    const Triple change =
        plus(each(formula_truncate, plus(proxy, plus(styled, proxy, -1), look->intensity)), proxy, -1);
    const double luma = dot(bt709_weights, change);
    const Triple grey = {{luma, luma, luma}};
    return plus(plus(proxy, grey, 1), plus(change, grey, -1), look->color_strength);
}
