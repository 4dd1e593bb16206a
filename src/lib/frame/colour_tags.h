/* What the colour codes of ITU-T H.273 mean, and what players assume where they are missing. */
#ifndef NR_FRAME_COLOUR_TAGS_H
#define NR_FRAME_COLOUR_TAGS_H

#include "frame/picture.h"

enum { MATRIX_RGB = 0, MATRIX_BT709 = 1, MATRIX_BT601 = 6, MATRIX_BT2020 = 9 };
enum { PRIMARIES_BT709 = 1, PRIMARIES_BT2020 = 9 };

/* Whether a code says nothing: it is 2, "unspecified", or one of the reserved 0 and 3. */
bool tag_is_missing(int code);

Transfer transfer_of_tag(int transfer);

/* For untagged YUV. `primaries` and `transfer` are the picture's own tags. */
int guess_matrix_tag(int width, int height, int primaries, int transfer);
int guess_primaries_tag(int transfer);

/* Sets Kr and Kb. False for a matrix that they do not describe, such as YCgCo and ICtCp. */
bool set_matrix_from_tag(PictureFormat *format, int matrix);

/* Sets the primaries and the white. False for a code that names none. */
bool set_primaries_from_tag(PictureFormat *format, int primaries);

/* Sets where the first chroma sample lies, from the format's subsampling and a Chroma420SampleLocType. */
void set_chroma_site_from_tag(PictureFormat *format, int location);

#endif
