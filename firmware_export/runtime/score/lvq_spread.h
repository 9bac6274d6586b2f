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

/* Turn the variances of the usable frames into those of all, `share` of which were flawed. */
static inline void lvq_join_spreads(const lvq_model *model, lvq_memory *memory, lvq_real share)
{
    const size_t bands = model->bands;
    for (size_t band = 0u; band < bands; band++) {
        lvq_real *variance = &memory->variances[band];
        const lvq_wide flawed = lvq_part(lvq_unpack(memory->variances[bands + band]), share);
        lvq_add_variance(variance, memory->means[bands + band] - memory->means[band], share);
        *variance = lvq_pack(lvq_unpack(*variance) + flawed);
    }
}

/* Add |Omega (s - w)|^2 to each class's distance, where s holds the bands' standard deviations.
 * It overwrites memory->levels. */
static inline void lvq_add_spread_distances(const lvq_model *model, lvq_memory *memory)
{
    const lvq_real *spread_omega = lvq_reals(model, model->spread_omega);
    const lvq_real *spread_points = lvq_reals(model, model->spread_points);
    const size_t bands = model->bands;
    const size_t classes = model->classes;
    for (size_t band = 0u; band < bands; band++) {
        memory->levels[band] = lvq_deviation(memory->variances[band]);
    }
    for (size_t row = 0u; row < model->spread_rows; row++) {
        const lvq_real point = lvq_dot(&spread_omega[row * bands], memory->levels, bands);
        for (size_t k = 0u; k < classes; k++) {
            memory->distances[k] += lvq_square(point - spread_points[(row * classes) + k]);
        }
    }
}

#endif
