/* The models of a chain: an array with one for each link, and NULL after them. */
#ifndef NR_FILTER_CHAIN_MODELS_H
#define NR_FILTER_CHAIN_MODELS_H

#include "base/sha256.h"
#include "filter/chain.h"
#include "model/model.h"

/* A label names the models of stored work: the hash of each, with a + between. */
enum { MODELS_LABEL_SIZE = MAX_PASSES * SHA256_HEX_SIZE };

typedef struct {
    const char *first;      /* the name of the first link's model; NULL keeps the one that is there */
    const Chain *chain;     /* NULL for one link */
    const char *begun_with; /* NULL, a label, or editions for all links; see builtin_find */
    int threads;
    const Log *log;
} ModelsRequest;

/* Whether chain_models_open would change nothing. */
bool chain_models_suit(Model *const models[MAX_PASSES], const ModelsRequest *request);

/* Keeps the models that suit, and replaces the others. Links with the same model share it. */
bool chain_models_open(Model *models[MAX_PASSES], const ModelsRequest *request, Error *error);
void chain_models_close(Model *models[MAX_PASSES]);

/* Replaces each model that has a bare built-in name by the edition that the label holds, if it holds one. */
bool chain_models_keep_to(Model *models[MAX_PASSES], const char *label, Error *error);

/* The first call for a model takes the time to hash it. */
bool chain_models_label(Model *const models[MAX_PASSES], char label[MODELS_LABEL_SIZE], Error *error);

/* The same with each model's `source` for its hash, which costs nothing. */
void chain_models_quick_label(Model *const models[MAX_PASSES], char label[MODELS_LABEL_SIZE]);

#endif
