/* The sets of weights that "builtin" has stood for. Stored work goes on with the one that it began with. */
#ifndef NR_MODEL_EDITION_H
#define NR_MODEL_EDITION_H

enum { FIRST_EDITION = 1, NEWEST_EDITION = 2 };

/* The edition that has this model_hash; for any other hash, and for NULL, the newest. */
int edition_for_hash(const char *hash);

#endif
