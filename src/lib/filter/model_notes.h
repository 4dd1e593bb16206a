/* What a user must know about a model before trusting its pictures. */
#ifndef NR_CLI_MODEL_NOTES_H
#define NR_CLI_MODEL_NOTES_H

#include "frame/look.h"
#include "model/model.h"

/* Says what the model is, if it is one of ours, and names each option of `look` that it ignores. */
void print_model_notes(const Model *model, const Look *look, const Log *log);

#endif
