#include "filter/chain_models.h"

#include <stdio.h>
#include <string.h>

/* What one link asks for. */
typedef struct {
    const char *name;       /* NULL past the last link */
    const char *begun_with; /* NULL, or `part` */
    char part[SHA256_HEX_SIZE];
} Wanted;

static void find_wanted(Model *const models[MAX_PASSES], const ModelsRequest *request, int link,
                        Wanted *wanted)
{
    *wanted = (Wanted){0};
    if (link == 0)
        wanted->name = request->first ? request->first : models[0]->name;
    else if (request->chain && link < chain_length(request->chain))
        wanted->name = request->chain->later_models[link - 1];
    const char *part = request->begun_with;
    if (!part)
        return;
    for (; link > 0 && strchr(part, '+'); link--)
        part = strchr(part, '+') + 1;
    snprintf(wanted->part, sizeof wanted->part, "%.*s", (int)strcspn(part, "+"), part);
    wanted->begun_with = wanted->part;
}

static bool suits(const Model *model, const Wanted *wanted)
{
    return model && wanted->name ? model_suits(model, wanted->name, wanted->begun_with)
                                 : !model && !wanted->name;
}

bool chain_models_suit(Model *const models[MAX_PASSES], const ModelsRequest *request)
{
    for (int link = 0; link < MAX_PASSES; link++) {
        Wanted wanted;
        find_wanted(models, request, link, &wanted);
        if (!suits(models[link], &wanted))
            return false;
    }
    return true;
}

static Model *share_or_open(Model *const *earlier, int count, const Wanted *wanted,
                            const ModelsRequest *request, Error *error)
{
    for (int link = 0; link < count; link++)
        if (suits(earlier[link], wanted))
            return model_retain(earlier[link]);
    return model_open(wanted->name, wanted->begun_with, request->threads, request->log, error);
}

bool chain_models_open(Model *models[MAX_PASSES], const ModelsRequest *request, Error *error)
{
    for (int link = request->first ? 0 : 1; link < MAX_PASSES; link++) {
        Wanted wanted;
        find_wanted(models, request, link, &wanted);
        if (suits(models[link], &wanted))
            continue;
        model_close(models[link]);
        models[link] = wanted.name ? share_or_open(models, link, &wanted, request, error) : NULL;
        if (wanted.name && !models[link])
            return false;
    }
    return true;
}

bool chain_models_keep_to(Model *models[MAX_PASSES], const char *label, Error *error)
{
    const ModelsRequest request = {.begun_with = label, .threads = 1, .log = &(Log){0}};
    for (int link = 0; link < MAX_PASSES && models[link]; link++) {
        Wanted wanted;
        find_wanted(models, &request, link, &wanted);
        Model *former = models[link];
        wanted.name = former->name;
        if (suits(former, &wanted))
            continue;
        models[link] = share_or_open(models, link, &wanted, &request, error);
        model_close(former);
        if (!models[link])
            return false;
    }
    return true;
}

void chain_models_close(Model *models[MAX_PASSES])
{
    for (int link = 0; link < MAX_PASSES; link++) {
        model_close(models[link]);
        models[link] = NULL;
    }
}

static void add_to_label(char label[MODELS_LABEL_SIZE], const char *part)
{
    const size_t used = strlen(label);
    snprintf(label + used, MODELS_LABEL_SIZE - used, "%s%s", used ? "+" : "", part);
}

bool chain_models_label(Model *const models[MAX_PASSES], char label[MODELS_LABEL_SIZE], Error *error)
{
    *label = '\0';
    for (int link = 0; link < MAX_PASSES && models[link]; link++) {
        char hash[SHA256_HEX_SIZE];
        if (!model_hash(models[link], hash, error))
            return false;
        add_to_label(label, hash);
    }
    return true;
}

void chain_models_quick_label(Model *const models[MAX_PASSES], char label[MODELS_LABEL_SIZE])
{
    *label = '\0';
    for (int link = 0; link < MAX_PASSES && models[link]; link++)
        add_to_label(label, models[link]->source);
}
