/* H.264 and HEVC can carry a second layer, such as the other eye of a 3D film. libav decodes only the first.
 */
#ifndef NR_MEDIA_READ_LAYERS_H
#define NR_MEDIA_READ_LAYERS_H

#include "media/libav.h"

bool packet_has_second_layer(const AVCodecParameters *codec, const AVPacket *packet);

#endif
