/* The form in which a model wants its picture. docs/frame.md defines each. */
#ifndef NR_MODEL_SIGNAL_H
#define NR_MODEL_SIGNAL_H

typedef enum {
    SIGNAL_DISPLAY,   /* as an SDR display would show it */
    SIGNAL_CODED,     /* PQ and HLG as they are, and linear light through a log curve */
    SIGNAL_UNCLAMPED, /* the same, and YUV with what lies below black and above white */
    SIGNAL_COUNT,
} Signal;

/* As a manifest spells them. */
extern const char *const signal_names[SIGNAL_COUNT];

#endif
