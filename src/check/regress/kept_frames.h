/*
 * The folders beside a baseline that hold a file for each frame: small pictures, or whole frames. A file is
 * named by its frame's hash, so that a baseline can never be compared with another run's.
 */
#ifndef NR_CHECK_REGRESS_KEPT_FRAMES_H
#define NR_CHECK_REGRESS_KEPT_FRAMES_H

#include "check/regress/baseline.h"
#include "check/side_files.h"
#include "frame/picture.h"

typedef enum { KEPT_PICTURES, KEPT_FRAMES, KEPT_KIND_COUNT } KeptKind;

typedef struct {
    KeptKind kind;
    char *directory;
    const SideFiles *files;
} KeptFolder;

/* Touches no file. The caller frees `directory`. */
bool kept_folder_init(KeptFolder *folder, KeptKind kind, const char *baselines, const char *video,
                      const SideFiles *files, Error *error);

/* `bytes` are a PNG file, or a packed picture. */
bool kept_folder_write(const KeptFolder *folder, const char *hash, const void *bytes, size_t size,
                       Error *error);

/* The reverse, to be freed. `*bytes` is NULL, without a failure, if that frame was not kept. */
bool kept_folder_read(const KeptFolder *folder, const char *hash, size_t limit, uint8_t **bytes, size_t *size,
                      Error *error);

/* Removes the files of all frames but those of `baseline`, which may be NULL, and then the folder if it is
 * empty. */
void kept_folder_prune(const KeptFolder *folder, const Baseline *baseline);

#endif
