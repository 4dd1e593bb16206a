/* What a model directory's manifest.json says, checked against the layout. No stage file is touched. */
#ifndef NR_MODEL_MANIFEST_H
#define NR_MODEL_MANIFEST_H

#include "base/json.h"
#include "base/path_list.h"
#include "model/layout.h"
#include "model/signal.h"

enum { MAX_STAGES = 1024, MAX_STAGE_BYTES = 1 << 30 };

/* The texts are borrowed from the JSON. */
typedef struct {
    const char *id, *file, *sha256;
    int size;
} ManifestStage;

typedef struct {
    const ManifestStage *stage;
    int offset;
} ManifestPlace;

typedef struct {
    Layout layout;
    Signal signal;
    int stage_count;
    ManifestStage stages[MAX_STAGES];
    ManifestPlace places[MAX_RECORDS]; /* of each of the layout's records */
} Manifest;

/* `manifest` starts zeroed. The messages do not name the file. */
bool manifest_read(Manifest *manifest, const cJSON *root, Error *error);

/* Appends the manifest and the stage files that it names. What is wrong with it is left for loading to say.
 */
bool manifest_list_files(const char *directory, PathList *files, Error *error);

#endif
