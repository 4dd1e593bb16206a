#include "media/graph/scalers.h"

#include <libavutil/bprint.h>

#include "media/graph/syntax.h"
#include "media/libav.h"

#define EXACT_FLAGS "+bitexact+accurate_rnd"
#define FIELDS_BY_FRAME "interl=-1"

const char *scalers_defaults(ScalerNeeds needs)
{
    if (!needs.is_exact)
        return needs.keeps_fields ? FIELDS_BY_FRAME : NULL;
    return needs.keeps_fields ? "flags=bicubic" EXACT_FLAGS ":" FIELDS_BY_FRAME : "flags=bicubic" EXACT_FLAGS;
}

typedef struct {
    ScalerNeeds needs;
    AVBPrint text;
    const char *copied; /* up to here */
} Rewriting;

static bool add_needs(void *context, const WrittenFilter *filter, Error *error)
{
    (void)error;
    Rewriting *rewriting = context;
    const char *flags = name_in(filter->name, "scale,scale2ref") ? written_value(filter, "flags", 2) : NULL;
    if (!flags && !(name_in(filter->name, "sws_flags") && filter->end))
        return true;
    av_bprint_append_data(&rewriting->text, rewriting->copied, (unsigned)(filter->end - rewriting->copied));
    rewriting->copied = filter->end;
    if (rewriting->needs.is_exact)
        av_bprintf(&rewriting->text, "%s%s" EXACT_FLAGS, flags ? ":flags=" : "", flags ? flags : "");
    if (rewriting->needs.keeps_fields)
        av_bprintf(&rewriting->text, ":" FIELDS_BY_FRAME);
    return true;
}

char *scalers_rewrite(const char *text, ScalerNeeds needs, Error *error)
{
    Rewriting rewriting = {needs, .copied = text};
    av_bprint_init(&rewriting.text, 0, AV_BPRINT_SIZE_UNLIMITED);
    bool ok = syntax_visit(text, add_needs, &rewriting, error);
    av_bprintf(&rewriting.text, "%s", rewriting.copied);
    ok = ok && libav_had_memory(av_bprint_is_complete(&rewriting.text), error);
    char *rewritten = NULL;
    av_bprint_finalize(&rewriting.text, ok ? &rewritten : NULL);
    return ok && libav_had_memory(rewritten, error) ? rewritten : NULL;
}
