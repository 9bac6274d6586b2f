/* How much each band's level varies within a window, as further evidence of the class. */
#ifndef LVQ_SPREAD_H
#define LVQ_SPREAD_H

#include "lvq_state.h"
#include "lvq_vector.h"

/* Add memory->levels to the bands' variances, before they are added to the means. */
static LVQ_NEVER_INLINE void lvq_add_spread(const lvq_model *model, lvq_memory *memory,
                                            size_t first, lvq_real weight)
{
    for (size_t band = 0u; band < model->bands; band++) {
        const lvq_real error_db = memory->levels[band] - memory->means[first + band];
        lvq_add_variance(&memory->variances[first + band], error_db, weight);
    }
}

/* Add |Omega (s - w)|^2 to each class's distance, where s holds the bands' standard deviations.
 * It overwrites memory->levels. */
static inline void lvq_add_spread_distances(const lvq_model *model, lvq_memory *memory,
                                            size_t first)
{
    const lvq_real *spread_omega = lvq_reals(model, model->spread_omega);
    const lvq_real *spread_points = lvq_reals(model, model->spread_points);
    const size_t bands = model->bands;
    const size_t classes = model->classes;
    for (size_t band = 0u; band < bands; band++) {
        memory->levels[band] = lvq_deviation(memory->variances[first + band]);
    }
    for (size_t row = 0u; row < model->spread_rows; row++) {
        const lvq_real point = lvq_dot(&spread_omega[row * bands], memory->levels, bands);
        for (size_t k = 0u; k < classes; k++) {
            memory->distances[k] += lvq_square(point - spread_points[(row * classes) + k]);
        }
    }
}

#endif
