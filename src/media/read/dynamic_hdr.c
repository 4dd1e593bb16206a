#include "media/read/dynamic_hdr.h"

#include <libavutil/dovi_meta.h>

#include "media/compat.h"

unsigned dynamic_hdr_kinds(const AVFrame *frame)
{
    const bool is_dolby = av_frame_get_side_data(frame, AV_FRAME_DATA_DOVI_METADATA) ||
                          av_frame_get_side_data(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER);
    return (is_dolby ? DOLBY_VISION : 0) |
           (av_frame_get_side_data(frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS) ? HDR10_PLUS : 0) |
           (av_frame_get_side_data(frame, AV_FRAME_DATA_DYNAMIC_HDR_VIVID) ? HDR_VIVID : 0);
}

const char *dynamic_hdr_name(unsigned kind)
{
    if (kind == DOLBY_VISION)
        return "the Dolby Vision data";
    return kind == HDR10_PLUS ? "the HDR10+ data" : "the HDR Vivid data";
}

int dolby_vision_only_profile(const AVStream *stream, const AVFrame *first)
{
    const AVDOVIDecoderConfigurationRecord *record =
        (const void *)stream_side_data(stream, AV_PKT_DATA_DOVI_CONF, NULL);
    if (record) {
        /* 10 and 20 are its likes for AV1 and for two eyes, unless they name a picture that they suit. */
        const bool has_variants = record->dv_profile == 10 || record->dv_profile == 20;
        return record->dv_profile == 5 || (has_variants && !record->dv_bl_signal_compatibility_id)
                   ? record->dv_profile
                   : 0;
    }
    /* A bare stream has no record, but each frame's header tells the same. */
    const AVFrameSideData *data = av_frame_get_side_data(first, AV_FRAME_DATA_DOVI_METADATA);
    const AVDOVIRpuDataHeader *header = data ? av_dovi_get_header((const void *)data->data) : NULL;
    return header && !header->vdr_rpu_profile && header->bl_video_full_range_flag ? 5 : 0;
}
