/* A loaded model's gate, thresholds and quantity: their sizes and their bounds. */
#ifndef LVQ_CHECK_RULES_H
#define LVQ_CHECK_RULES_H

#include "lvq_check_score.h"

#define LVQ_WIDE_SETTINGS 5u /* at the end of lvq_settings */

/* This comes first, since the other checks read the settings. */
static inline bool lvq_settings_fit(const lvq_model *model)
{
    const uint32_t wide = (uint32_t)sizeof(lvq_wide);
    const uint32_t size = (uint32_t)sizeof(lvq_settings);
    return lvq_holds(model, model->settings, 1u, size / wide, wide) &&
           lvq_holds_reals(model, model->settings, 1u, (size - (LVQ_WIDE_SETTINGS * wide)) / 4u) &&
           (model->window_frames > 0u) && (model->window_frames <= 65536u) &&
           (model->measure <= 3u);
}

static inline bool lvq_rules_fit(const lvq_model *model)
{
    const uint32_t classes = model->classes;
    const uint32_t triangle = (model->bands * (model->bands + 1u)) / 2u;
    bool right =
        lvq_holds_reals(model, model->whitener, 1u, (model->whitened != 0u) ? triangle : 1u) &&
        lvq_holds_reals(model, model->gap_ends, model->gaps, 2u) &&
        lvq_holds_indices(model, model->gap_owners, model->gaps) &&
        lvq_holds_reals(model, model->thresholds, 1u, classes) &&
        lvq_holds(model, model->verdict_thresholds, 1u, classes, (uint32_t)sizeof(lvq_wide));
    if (lvq_tells_classes(model)) {
        right = right && lvq_holds_reals(model, model->test_distances, 1u, classes);
    } else {
        const uint32_t words = (uint32_t)sizeof(lvq_quantity) / 4u;
        const uint32_t limits = ((classes > 0u) ? classes : 1u) - 1u;
        right = right && lvq_holds_reals(model, model->test_distances, 1u, 3u) &&
                lvq_holds_reals(model, model->quantity, 1u, words) &&
                lvq_holds_reals(model, model->limits, 1u, limits);
    }
    return right;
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
    const lvq_wide one_db = LVQ_ONE_DB;
    const lvq_wide most = lvq_square(LVQ_LARGEST);
    lvq_wide square = LVQ_ZERO;
    bool right = lvq_within(weight, lvq_one_over(65537u), LVQ_ONE) &&
                 lvq_is_fraction(settings->lasting_share) &&
                 lvq_is_fraction(settings->least_gap_share) &&
                 lvq_within(settings->unit_speed_db, LVQ_ZERO, (lvq_wide)100 * one_db) &&
                 (lvq_size(settings->test_gate_level_db) <= ((lvq_wide)1000 * one_db));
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
    bool right = (quantity->lowest <= quantity->highest) && (quantity->span >= LVQ_ZERO) &&
                 (((lvq_wide)lvq_size(quantity->middle) + quantity->span) <= LVQ_LARGEST_VALUE) &&
                 lvq_is_fraction(quantity->half_range) &&
                 lvq_is_fraction(quantity->one_over_drive_windows) &&
                 lvq_is_fraction(quantity->heard_share) && lvq_is_fraction(quantity->steepness) &&
                 lvq_is_fraction(quantity->least_doubt) && lvq_is_fraction(quantity->log_per_db);
    for (size_t i = 0u; i < 16u; i++) {
        const lvq_wide centre = lvq_size(centres[i / 4u]);
        right = right && lvq_within(widths[i % 4u], LVQ_ZERO, (lvq_wide)LVQ_ONE - centre);
    }
    for (uint32_t k = 1u; k < model->classes; k++) {
        right = right && (lvq_size(lvq_reals(model, model->limits)[k - 1u]) <= LVQ_ONE);
    }
    return right;
}

static inline bool lvq_rules_are_bounded(const lvq_model *model)
{
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_wide *thresholds = lvq_wides(model, model->verdict_thresholds);
    bool right = lvq_gate_is_bounded(model) && (settings->rho_scale >= LVQ_ZERO) &&
                 lvq_within(settings->novelty_one, (lvq_wide)1, LVQ_ONE) &&
                 lvq_within(settings->value_one, (lvq_wide)1, LVQ_ONE) &&
                 lvq_is_fraction(settings->lapse) && lvq_is_fraction(settings->familiar_share) &&
                 lvq_is_fraction(settings->verdict_lapse) &&
                 lvq_within(settings->reach, LVQ_ZERO, LVQ_WIDE_MAX) &&
                 lvq_within(settings->outlier, LVQ_ZERO, LVQ_WIDE_MAX) &&
                 lvq_within(settings->verdict_reach, LVQ_ZERO, LVQ_WIDE_MAX) &&
                 lvq_within(settings->prior_windows, LVQ_ZERO, LVQ_MOST_SUM) &&
                 lvq_within(settings->least_windows, LVQ_ZERO, LVQ_WIDE_MAX);
    for (uint32_t k = 0u; k < model->classes; k++) {
        right = right && lvq_within(thresholds[k], -LVQ_WIDE_MAX, LVQ_WIDE_MAX);
    }
    return right && (lvq_tells_classes(model) || lvq_quantity_is_bounded(model));
}

#endif
