#include "job/run/hash_list.h"

#include <stdlib.h>
#include <unistd.h>

#define HASHES_SIGNATURE "# nrfilter-hashes"
#define UNHASHED_LINE "# here are frames that were filtered without --hashes\n"

enum { HASHES_VERSION = 1 };

bool hash_list_open(HashList *list, const JobSettings *settings, Resume *resume, Error *error)
{
    char pattern[RESUME_PATH_SIZE];
    list->resume = resume;
    if (!settings->hashes)
        return true;
    if (resume && !file_series_check(&resume->checkpoint.hash_pieces,
                                     resume_pattern(resume, RESUME_HASHES, pattern), true, NULL, error))
        return resume_refuse(resume, error);
    list->file = side_file_open(settings->hashes, HASHES_SIGNATURE, settings->overwrite, error);
    return list->file != NULL;
}

void hash_list_close(HashList *list)
{
    output_file_close(list->file);
    output_file_close(list->piece);
}

static bool copy_piece(HashList *list, size_t segment, Error *error)
{
    char path[RESUME_PATH_SIZE];
    if (access(resume_path(list->resume, RESUME_HASHES, segment, path), F_OK)) {
        fputs(UNHASHED_LINE, list->file->stream);
        return true;
    }
    size_t size = 0;
    char *text = file_read(path, INT_MAX, &size, error);
    const bool ok = text && output_file_write(list->file, text, size, error);
    free(text);
    return ok;
}

bool hash_list_start(HashList *list, const Identity *identity, const ReaderInfo *source, Error *error)
{
    if (!list->file)
        return true;
    fprintf(list->file->stream,
            HASHES_SIGNATURE " %d\n# frame_version %d\n# arithmetic %s\n# noise %s\n# model %s\n"
                             "# options %s\n# time_base %d/%d\n# index pts sha256\n",
            HASHES_VERSION, identity->frame_version, identity->arithmetic, identity->noise, identity->model,
            *identity->frame_options ? identity->frame_options : "(defaults)", source->time_base_num,
            source->time_base_den);
    for (size_t segment = 0; list->resume && segment < resume_count(list->resume); segment++)
        if (!copy_piece(list, segment, error))
            return false;
    return true;
}

static bool open_piece(HashList *list, Error *error)
{
    char path[RESUME_PATH_SIZE];
    if (!list->piece)
        list->piece =
            output_file_open(resume_path(list->resume, RESUME_HASHES, resume_count(list->resume), path),
                             OUTPUT_OVERWRITE | OUTPUT_DURABLE, error);
    return list->piece != NULL;
}

/* Flushed line by line, for whoever reads them from a pipe. */
static bool write_line(OutputFile *file, const FrameMark *mark, Error *error)
{
    char text[MARK_TEXT_SIZE];
    mark_to_text(mark, text);
    fprintf(file->stream, "%s\n", text);
    return output_file_flush(file, error);
}

bool hash_list_add(HashList *list, const FrameMark *mark, Error *error)
{
    return !list->file ||
           (write_line(list->file, mark, error) &&
            (!list->resume || (open_piece(list, error) && write_line(list->piece, mark, error))));
}

bool hash_list_end_segment(HashList *list, Error *error)
{
    char pattern[RESUME_PATH_SIZE];
    const int64_t segment = (int64_t)resume_count(list->resume);
    if (!open_piece(list, error))
        return false;
    /* Every segment gets a piece, so that one which is lost shows. */
    if (!list->file)
        fputs(UNHASHED_LINE, list->piece->stream);
    const bool ok = output_file_commit(list->piece, error);
    output_file_close(list->piece);
    list->piece = NULL;
    return ok && file_series_extend(&list->resume->checkpoint.hash_pieces,
                                    resume_pattern(list->resume, RESUME_HASHES, pattern), segment,
                                    segment + 1, NULL, error);
}

bool hash_list_finish(HashList *list, Error *error)
{
    return !list->file || output_file_commit(list->file, error);
}
