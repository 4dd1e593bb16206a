/* What a host of the library needs around it, for tests that use the public header alone. */
#ifndef NR_TESTS_SUPPORT_HOST_H
#define NR_TESTS_SUPPORT_HOST_H

#include <stdbool.h>

#include <nrfilter/nrfilter.h>

typedef struct {
    size_t row_bytes, rows;
} PlaneShape;

/* Worked out from the header's words, not by the library. A plane that the layout lacks has no rows. */
PlaneShape plane_shape(const NrFormat *format, int plane);

/* A frame whose planes lie end to end, without padding. The caller frees `planes[0]`. */
NrFrame packed_frame_new(const NrFormat *format);
size_t packed_frame_size(const NrFormat *format);

/* `words` holds names and values in turn, and ends with NULL. Ends the program if one is refused. */
NrOptions *options_of(const char *const *words);
#define OPTIONS_OF(...) options_of((const char *const[]){__VA_ARGS__, NULL})

/* A cmocka group's setup: scratch_enter, and a cheap model with a history in the directory "shallow". */
int enter_with_model(void **state);

/* The test film is grey, and pans over a new scene at each frame for which film_cuts_at is true. */
enum { FILM_WIDTH = 96, FILM_HEIGHT = 64 };

typedef struct {
    uint8_t samples[FILM_HEIGHT][FILM_WIDTH];
    int64_t index;
    uint32_t flags;
} FilmFrame;

NrFormat film_format(void);
bool film_cuts_at(int index);
FilmFrame film_source(int index);
NrFrame film_view(FilmFrame *frame);

/* Receives into `results[index]` until that gives something other than NR_OK, and returns it. */
NrStatus film_receive_all(NrFilter *filter, FilmFrame *results);

/* Sends the frames from `first` to before `end`, ends the stream, and receives them. NR_END if all is well.
 */
NrStatus film_run(NrFilter *filter, int first, int end, FilmFrame *results);

#endif
