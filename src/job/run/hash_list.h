/* The file of --hashes. A resumable job also keeps its lines with each segment, for a later run to repeat. */
#ifndef NR_JOB_RUN_HASH_LIST_H
#define NR_JOB_RUN_HASH_LIST_H

#include "job/resume/resume.h"
#include "media/read/reader.h"

/* Start it zeroed. */
typedef struct {
    OutputFile *file; /* NULL without --hashes */
    Resume *resume;   /* or NULL */
    OutputFile *piece;
} HashList;

/* `resume` is borrowed, and may be NULL. */
bool hash_list_open(HashList *list, const JobSettings *settings, Resume *resume, Error *error);
void hash_list_close(HashList *list);

/* Writes the header, and the lines of earlier runs. */
bool hash_list_start(HashList *list, const Identity *identity, const ReaderInfo *source, Error *error);

bool hash_list_add(HashList *list, const FrameMark *mark, Error *error);

/* For a checkpoint, into which it enters the segment's lines. */
bool hash_list_end_segment(HashList *list, Error *error);

bool hash_list_finish(HashList *list, Error *error);

#endif
