/* Each step of a plan in plain C: what the fast kernels are compared with. */
#ifndef NR_ROUTE_REFERENCE_STEPS_H
#define NR_ROUTE_REFERENCE_STEPS_H

#include "base/pool.h"
#include "route/host.h"

/*
 * Reads the step's kind, weights, origin and part; its tensor numbers play no role. Sides may be any
 * multiples of 4, and either output may be NULL. Fails only for want of memory.
 */
bool reference_step(Pool *pool, Arithmetic arithmetic, const Step *step, const StepTensors *tensors,
                    Error *error);

#endif
