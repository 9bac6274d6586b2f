/* How far a spectrum lies from the prototypes w(c) = sum of phi[b](c) W[b] at speed c. */
#ifndef LVQ_DISTANCE_H
#define LVQ_DISTANCE_H

#include "lvq_state.h"
#include "lvq_vector.h"

/* Four rows' dot products with one vector, whose loads they share. */
static inline void lvq_dot_four(const lvq_real *table, const lvq_real *vector, size_t count,
                                lvq_real *out)
{
    lvq_wide totals[4] = {LVQ_ZERO, LVQ_ZERO, LVQ_ZERO, LVQ_ZERO};
    for (size_t i = 0u; i < count; i++) {
        LVQ_UNROLLED for (size_t row = 0u; row < 4u; row++) {
            totals[row] += lvq_product(table[(row * count) + i], vector[i]);
        }
    }
    LVQ_UNROLLED for (size_t row = 0u; row < 4u; row++) {
        out[row] = lvq_narrow(totals[row]);
    }
}

/* Omega(c) x, where Omega(c) = sum of psi[m](c) Omega[m]. */
static inline void lvq_project(const lvq_model *model, lvq_memory *memory)
{
    const size_t terms = model->metric_terms;
    const size_t rows = model->rows;
    const size_t bands = model->bands;
    const lvq_real *omega = lvq_reals(model, model->omega);
    if (model->diagonal != 0u) {
        for (size_t band = 0u; band < bands; band++) {
            const lvq_real relevance = lvq_dot(&omega[band * terms], memory->psi, terms);
            memory->projection[band] = lvq_times(memory->levels[band], relevance);
        }
    } else {
        const size_t fours = (terms == 1u) ? (rows - (rows % 4u)) : 0u; /* psi[0] is 1 */
        for (size_t row = 0u; row < fours; row += 4u) {
            lvq_dot_four(&omega[row * bands], memory->levels, bands, &memory->projection[row]);
        }
        for (size_t row = fours; row < rows; row++) {
            lvq_wide total = LVQ_ZERO;
            for (size_t m = 0u; m < terms; m++) {
                const lvq_real *weights = &omega[((row * terms) + m) * bands];
                total += lvq_product(lvq_dot(weights, memory->levels, bands), memory->psi[m]);
            }
            memory->projection[row] = lvq_narrow(total);
        }
    }
}

/* The sum over rows of (point[row] - table[row] . weights)^2. */
static inline lvq_wide lvq_squares(const lvq_real *point, size_t rows, const lvq_real *table,
                                   const lvq_real *weights, size_t terms)
{
    lvq_wide total = LVQ_ZERO;
    for (size_t row = 0u; row < rows; row++) {
        total += lvq_square(point[row] - lvq_dot(&table[row * terms], weights, terms));
    }
    return total;
}

/* Take table[row] . weights off each point[row]. */
static LVQ_SHARED void lvq_subtract(lvq_real *point, size_t rows, const lvq_real *table,
                                    const lvq_real *weights, size_t terms)
{
    for (size_t row = 0u; row < rows; row++) {
        point[row] -= lvq_dot(&table[row * terms], weights, terms);
    }
}

/* Fill memory->scores with |Omega(c) (x - w(c))|^2 to each class's nearest prototype. The export
 * has projected every Omega[m] W[b], so only x is projected here. The terms that all prototypes
 * share are taken off it once. */
static inline void lvq_distances(const lvq_model *model, lvq_memory *memory)
{
    const lvq_real *projected = lvq_reals(model, model->projected);
    const uint16_t *owners = lvq_indices(model, model->owners);
    const size_t rows = model->rows;
    const size_t terms = (size_t)model->metric_terms * model->own_terms;
    const size_t shared = ((size_t)model->metric_terms * model->terms) - terms;
    lvq_project(model, memory);
    if (shared > 0u) {
        lvq_subtract(memory->projection, rows, lvq_reals(model, model->shared),
                     &memory->weights[terms], shared);
    }
    for (size_t k = 0u; k < model->classes; k++) {
        memory->scores[k] = LVQ_WIDE_MAX;
    }
    for (size_t p = 0u; p < model->prototypes; p++) {
        const lvq_real *table = &projected[p * rows * terms];
        const lvq_wide own = lvq_squares(memory->projection, rows, table, memory->weights, terms);
        lvq_wide *least = &memory->scores[owners[p]];
        if (own < *least) {
            *least = own;
        }
    }
}

/* A block of features that is measured once a window, with a prototype for each class. Its header
 * says how to open it, to add a frame to it, and to close it into a vector. */
typedef struct {
    uint32_t size;   /* of the vector */
    uint32_t rows;   /* of its metric */
    uint32_t omega;  /* where that lies: [row][feature] */
    uint32_t points; /* and the prototypes under it: [row][class] */
} lvq_features;

/* Add |Omega (x - w)|^2 of such a vector to each class's distance. */
static inline void lvq_add_feature_distances(const lvq_model *model, lvq_features block,
                                             const lvq_real *vector, lvq_wide *distances)
{
    const lvq_real *omega = lvq_reals(model, block.omega);
    const lvq_real *points = lvq_reals(model, block.points);
    const size_t classes = model->classes;
    for (size_t row = 0u; row < block.rows; row++) {
        const lvq_real point = lvq_dot(&omega[row * block.size], vector, block.size);
        for (size_t k = 0u; k < classes; k++) {
            distances[k] += lvq_square(point - points[(row * classes) + k]);
        }
    }
}

#endif
