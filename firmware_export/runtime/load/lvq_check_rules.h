/* A loaded model's gate and quantity: that no levels make them overflow. */
#ifndef LVQ_CHECK_RULES_H
#define LVQ_CHECK_RULES_H

#include "lvq_check_score.h"

static inline uint32_t lvq_limit_count(const lvq_model *model)
{
    return (lvq_is_classifier(model) || (model->classes == 0u)) ? 0u : (model->classes - 1u);
}

static inline lvq_wide lvq_worst_whitened(const lvq_model *model, uint32_t band)
{
    const bool whitened = model->whitened != 0u;
    const lvq_real *row = lvq_reals(model, model->whitener);
    const uint32_t first = whitened ? 0u : band;
    const uint32_t start = whitened ? ((band * (band + 1u)) / 2u) : 0u;
    lvq_wide worst = LVQ_ZERO;
    for (uint32_t other = first; other <= band; other++) {
        const lvq_real weight = lvq_size(row[start + (other - first)]);
        worst += lvq_part(weight, (lvq_real)lvq_worst_residual(model, other));
    }
    return worst;
}

/* A whitened residual's length, and a recent novelty, whose divisor is least once the running mean
 * is long. The score must be known to be bounded. */
static inline bool lvq_gate_is_bounded(const lvq_model *model)
{
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_real weight = settings->recent_weight;
    const lvq_wide most = lvq_square(LVQ_LARGEST);
    lvq_wide square = LVQ_ZERO;
    bool right = true;
    for (uint32_t band = 0u; right && (band < model->bands); band++) {
        const lvq_wide worst = lvq_worst_whitened(model, band);
        right = worst <= LVQ_LARGEST;
        square += right ? lvq_square((lvq_real)worst) : LVQ_ZERO;
    }
    if (right) {
        const lvq_real noise = lvq_fraction(weight, ((lvq_wide)2 * LVQ_ONE) - weight);
        const lvq_real expected = lvq_blend(noise, LVQ_ONE, settings->lasting_share);
        right = (square <= most) && (lvq_mean(square, model->bands) <= lvq_part(most, expected));
    }
    return right;
}

/* Every centre, with any width, lies within one span, and that within the range of a number. */
static inline bool lvq_quantity_is_bounded(const lvq_model *model)
{
    const lvq_quantity *quantity = lvq_quantity_of(model);
    const lvq_real centres[4] = {quantity->window_first, quantity->window_last,
                                 quantity->drive_first, quantity->drive_last};
    const lvq_real widths[4] = {quantity->window_low_width, quantity->window_high_width,
                                quantity->drive_low_width, quantity->drive_high_width};
    bool right = (quantity->lowest <= quantity->highest) &&
                 (((lvq_wide)lvq_size(quantity->middle) + quantity->span) <= LVQ_LARGEST_VALUE);
    for (size_t i = 0u; i < 16u; i++) {
        const lvq_wide centre = lvq_size(centres[i / 4u]);
        right = right && lvq_within(widths[i % 4u], LVQ_ZERO, (lvq_wide)LVQ_ONE - centre);
    }
    return right;
}

#endif
