/* The arguments of nr.Filter: the clip, `preroll`, and each of the library's options with `_` for `-`. */
#ifndef NR_VAPOURSYNTH_ARGUMENTS_H
#define NR_VAPOURSYNTH_ARGUMENTS_H

#include <VapourSynth4.h>
#include <nrfilter/nrfilter.h>
#include <stdbool.h>

/* In the form that registerFunction takes. The caller frees it. NULL if memory ran out. */
char *arguments_signature(void);

/* Sets each option that the script gave. */
bool arguments_to_options(const VSMap *arguments, const VSAPI *vs, NrOptions *options, NrError *error);

#endif
