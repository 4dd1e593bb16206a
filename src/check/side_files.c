#include "check/side_files.h"

OutputFile *side_files_open(const SideFiles *files, const SideFormat *format, const char *path, Error *error)
{
    if (!ledger_check_write(files->inputs, path, format->role, error))
        return NULL;
    return side_file_open(path, format->signature, files->overwrite, error);
}
