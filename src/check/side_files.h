/* Opens the files that the checking tools write, so that none lands on an input or on a file of another kind.
 */
#ifndef NR_CHECK_SIDE_FILES_H
#define NR_CHECK_SIDE_FILES_H

#include "job/files/ledger.h"

typedef struct {
    const Ledger *inputs; /* never replaced */
    bool overwrite;       /* any other file may be */
} SideFiles;

typedef struct {
    const char *role;      /* for messages, such as "the report" */
    const char *signature; /* see side_file_open */
} SideFormat;

OutputFile *side_files_open(const SideFiles *files, const SideFormat *format, const char *path, Error *error);

#endif
