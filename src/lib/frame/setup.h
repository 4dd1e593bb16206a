/* A format and a look, reduced to the numbers that the frame steps use. C and GLSL lay them out alike. */
#ifndef NR_FRAME_SETUP_H
#define NR_FRAME_SETUP_H

#include "frame/maths.h"

/* What shaders are specialised for. */
STRUCT(Variant)
{
    int plane_count;
    int sample_bytes; /* 4 means float */
    int shift_x, shift_y;
    int transfer;       /* a Transfer, or LINEAR_AS_LOG */
    int is_scaled;      /* the view is smaller than the picture */
    int scales_vectors; /* motion was found at another size than the view's */
    int follows_a_pass; /* it sees the source with the change of the passes before it */
    int hands_on;       /* a pass follows, so it writes no result */
    int has_mask, has_control, is_steady;
};

/* In YUV, for a model that wants the unclamped signal. */
CONSTANT float HEADROOM = 0.5F;

/* Linear light for a model that wants the coded signal. Its PQ and HLG pass as TRANSFER_SDR. */
CONSTANT int LINEAR_AS_LOG = 4;

/* The chroma planes along one axis: their size, and their first sample's place in halves of a pixel. */
STRUCT(ChromaAxis)
{
    int size, site;
};

STRUCT(Grade)
{
    int is_styled;
    float exposure, contrast, saturation; /* the first and the last are factors */
    float intensity, color_strength, blend_scale, steady;
    float headroom; /* how far below 0 and above 1 the network sees and acts; mostly 0 */
};

/* What a control mask scales, and how. */
STRUCT(Control)
{
    float tone, structure, skin;
    int auto_mask;
    int mode; /* a MaskMode */
};

STRUCT(Setup)
{
    uint32_t seed; /* all that differs from frame to frame */
    Variant variant;
    int width, height;
    int view_width, view_height;   /* the picture as the network sees it */
    int field_width, field_height; /* the view, padded */
    int motion_width, motion_height;
    float inverse_area; /* of the picture */
    ChromaAxis across, down;
    float earlier_headroom; /* of the source, to which the change of the earlier passes is added */
    uint32_t highest_code;
    float zero_codes[3];
    Transform to_signal, to_codes;  /* between the planes' codes, less `zero_codes`, and R'G'B' */
    Transform to_bt709, from_bt709; /* between the source's light and BT.709's, whose 1 is paper white */
    int has_network, keeps_history;
    uint32_t conditioning[6]; /* the halves of lanes 10 to 15 */
    Control control;
    Grade grade;
};

/* Three halves from 0 to 1 and a flag, or the bits of two floats. */
STRUCT(Texel)
{
    uint32_t low, high;
};

/* Where a run of the network gets its past. */
CONSTANT int PAST_NONE = 0;
CONSTANT int PAST_IN_PLACE = 1;
CONSTANT int PAST_MOVED = 2;

/*
 * A history has layers of the view's size: the network's own, and for --steady the pass's proxy and result.
 * A pass's scratch has the past of each of those, and after them the view if that is scaled.
 */
CONSTANT int LAYER_NETWORK = 0;
CONSTANT int LAYER_PROXY = 1;
CONSTANT int LAYER_RESULT = 2;

STEP int history_layers(Variant variant)
{
    return variant.is_steady != 0 ? 3 : 1;
}

STEP int scratch_layers(Variant variant)
{
    return history_layers(variant) + variant.is_scaled;
}

#ifndef VULKAN

#include "base/error.h"
#include "base/half.h"
#include "frame/look.h"
#include "frame/picture.h"
#include "model/signal.h"

/*
 * Sets up the way from the source's samples to the proxy and back, without a network. Refuses a format that
 * picture.h does not allow, and primaries that span no gamut.
 */
bool setup_init(Setup *setup, const PictureFormat *format, const Look *look, Signal signal, Error *error);

/* After setup_init: adds what the features and the composition need. The field is the view's. */
void setup_network(Setup *setup, int field_width, int field_height, const Look *look, Half blend_scale);

/* After setup_network: the size of the motion vectors, where that is not the view's. */
void setup_motion(Setup *setup, Size vectors);

#endif

#endif
