/* What a user should know about a model before looking at its results. */
#ifndef NR_FILTER_MODEL_NOTES_H
#define NR_FILTER_MODEL_NOTES_H

#include "frame/look.h"
#include "model/model.h"

/* Says what kind of model it is, and which options of the look it ignores. `dashes` go before their names. */
void log_model_notes(const Model *model, const Look *look, const char *dashes, const Log *log);

#endif
