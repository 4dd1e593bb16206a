/* Packets of picture files in, frames out, each with its PictureFile, orientation and profile. */
#ifndef NR_MEDIA_PICTURE_DECODER_H
#define NR_MEDIA_PICTURE_DECODER_H

#include "media/picture/types.h"

typedef struct PictureDecoder PictureDecoder;

/* What the packets are. */
typedef enum {
    PACKETS_OF_FILES,     /* each is a file, and gives one frame */
    PACKETS_OF_A_PIPE,    /* the same, but cut from one stream by libav */
    PACKETS_OF_ANIMATION, /* one file, which gives all its frames */
} PicturePackets;

/* Borrows `media` and `values`. */
PictureDecoder *picture_decoder_open(enum AVCodecID codec, PicturePackets packets, const MediaOptions *media,
                                     const InputValues *values, Error *error);
void picture_decoder_close(PictureDecoder *decoder);

/*
 * Reads a packet. If that leaves the frame empty, the packet is for libav to decode, or has been emptied
 * because it holds no picture of its own.
 */
bool picture_decoder_read(PictureDecoder *decoder, AVPacket *packet, AVFrame *frame, Error *error);

/* The last packet has more frames. */
bool picture_decoder_has_more(const PictureDecoder *decoder);
bool picture_decoder_read_more(PictureDecoder *decoder, AVFrame *frame, Error *error);

/* For libav, if the packet was left to it. A file may not be of the type that its name says. */
enum AVCodecID picture_decoder_codec(const PictureDecoder *decoder);

/* Call it for every frame, whoever decoded it. */
bool picture_decoder_describe(PictureDecoder *decoder, AVFrame *frame, Error *error);

#endif
