/* The functions of speed that prototypes and the metric are sums of. All lie within -1..1. */
#ifndef LVQ_BASIS_H
#define LVQ_BASIS_H

#include "lvq_state.h"
#include "lvq_vector.h"

/* The speed, clamped to the basis's range and mapped to -1..1. */
static inline lvq_real lvq_position(const lvq_settings *settings, lvq_real speed)
{
    const lvq_wide low = settings->basis_low;
    const lvq_wide span = (lvq_wide)settings->basis_high - low;
    lvq_real position = LVQ_ZERO;
    if (span > LVQ_ZERO) {
        const lvq_real along = lvq_fraction((lvq_wide)speed - low, span);
        position = along - (LVQ_ONE - along);
    }
    return position;
}

/* n P[n] = (2n - 1) t P[n-1] - (n - 1) P[n-2], in an order that keeps every step under 2. */
static inline void lvq_legendre(lvq_real t, lvq_real *values, size_t count)
{
    values[0] = LVQ_ONE;
    if (count > 1u) {
        values[1] = t;
    }
    for (size_t n = 2u; n < count; n++) {
        const lvq_real share = LVQ_ONE - (LVQ_ONE / (lvq_real)n);
        const lvq_real raised = lvq_times(values[n - 1u], t);
        values[n] = raised + (lvq_times(raised, share) - lvq_times(values[n - 2u], share));
    }
}

/* u / (1 + |u|), where u has the scale of a level. */
static inline lvq_real lvq_softsign(lvq_real u)
{
    const lvq_wide size = lvq_size(u);
    const lvq_real value = lvq_fraction(size, size + LVQ_ONE_DB);
    return (u < LVQ_ZERO) ? -value : value;
}

/* Every layer's inputs begin with a constant 1, whose weight is the unit's bias. */
static inline void lvq_network(const lvq_model *model, lvq_real t, lvq_real *values,
                               lvq_real *outputs)
{
    const lvq_real *network = lvq_reals(model, model->network);
    size_t inputs = 2u;
    size_t at = 0u;
    lvq_legendre(t, values, inputs);
    for (size_t layer = 0u; layer < model->layers; layer++) {
        const size_t units = lvq_indices(model, model->units)[layer];
        for (size_t unit = 0u; unit < units; unit++) {
            outputs[unit] = lvq_softsign(lvq_dot(&network[at], values, inputs));
            at += inputs;
        }
        for (size_t unit = 0u; unit < units; unit++) {
            values[unit + 1u] = outputs[unit];
        }
        inputs = units + 1u;
    }
}

/* Fill memory->phi for the position t. */
static inline void lvq_basis(const lvq_model *model, lvq_memory *memory, lvq_real t)
{
    if (model->layers == 0u) {
        lvq_legendre(t, memory->phi, model->terms);
    } else {
        lvq_network(model, t, memory->phi, memory->psi);
    }
}

/* Then fill memory->psi and weights. */
static inline void lvq_metric_basis(const lvq_model *model, lvq_memory *memory, lvq_real t)
{
    lvq_legendre(t, memory->psi, model->metric_terms);
    const size_t own = model->own_terms;
    const size_t shared = model->terms - own;
    for (size_t m = 0u; m < model->metric_terms; m++) {
        for (size_t b = 0u; b < own; b++) {
            memory->weights[(m * own) + b] = lvq_times(memory->psi[m], memory->phi[b]);
        }
        for (size_t b = 0u; b < shared; b++) {
            const size_t at = (model->metric_terms * own) + (m * shared) + b;
            memory->weights[at] = lvq_times(memory->psi[m], memory->phi[own + b]);
        }
    }
}

#endif
