/* The form in which a model wants HDR and linear light. docs/frame.md defines both. */
#ifndef NR_MODEL_SIGNAL_H
#define NR_MODEL_SIGNAL_H

typedef enum {
    SIGNAL_DISPLAY, /* as an SDR display would show it */
    SIGNAL_CODED,   /* PQ and HLG as they are, and linear light through a log curve */
    SIGNAL_COUNT,
} Signal;

/* As a manifest spells them. */
extern const char *const signal_names[SIGNAL_COUNT];

#endif
