/*
 * Prints the hash that a model's live.bin has as a built-in model of 31 blocks and the `display` signal.
 *
 *   builtin-hash FILE WIDEST    WIDEST is that column of models/catalogue
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "model/storage.h"

enum { BLOCKS = 31, LARGEST_FILE = 1 << 26 };

static bool print_hash(const char *path, int widest, Error *error)
{
    size_t size = 0;
    uint8_t *weights = file_read(path, LARGEST_FILE, &size, error);
    if (!weights)
        return false;
    const Builtin builtin = {path, 1, BLOCKS, widest, SIGNAL_DISPLAY, "", "", weights, weights + size};
    Model *model = model_unpack(path, &builtin, 1, error);
    char hash[SHA256_HEX_SIZE];
    const bool ok = model && model_hash(model, hash, error);
    if (ok)
        puts(hash);
    model_close(model);
    free(weights);
    return ok;
}

int main(int argc, char **argv)
{
    Error error = {0};
    const bool ok = argc == 3 ? print_hash(argv[1], (int)strtol(argv[2], NULL, 10), &error)
                              : FAIL(&error, "usage: builtin-hash FILE WIDEST");
    if (!ok)
        fprintf(stderr, "builtin-hash: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
