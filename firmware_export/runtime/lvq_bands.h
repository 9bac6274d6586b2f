/* Two hops of samples to band levels in dB. */
#ifndef LVQ_BANDS_H
#define LVQ_BANDS_H

#include "lvq_fft.h"
#include "lvq_state.h"

/* Weigh sample i of both hops, and keep the newer one for the next frame. A Hann window's second
 * half is one minus its first. */
static inline void lvq_weigh(lvq_real *older, lvq_real *newer, lvq_real *history, lvq_real gain,
                             lvq_real older_weight, lvq_real newer_weight)
{
    const lvq_real sample = *newer;
    *older = lvq_windowed(*history, gain, older_weight);
    *newer = lvq_windowed(sample, gain, newer_weight);
    *history = sample;
}

/* The periodic Hann window, (1 - cos(2 pi i / frame)) / 2, from a quarter wave of cosines. */
static inline void lvq_hann(const lvq_model *model, const lvq_memory *memory, lvq_real gain)
{
    const size_t hop = model->settings->frame / 2u;
    const lvq_real half = LVQ_ONE / (lvq_real)2;
    const lvq_real *cosines = model->cosines.at;
    lvq_real *older = memory->frame;
    lvq_real *newer = &older[hop];
    lvq_real *history = memory->history;
    lvq_weigh(older, newer, history, gain, LVQ_ZERO, LVQ_ONE);
    lvq_weigh(&older[hop / 2u], &newer[hop / 2u], &history[hop / 2u], gain, half, half);
    for (size_t i = 1u; i < (hop / 2u); i++) {
        const size_t mirror = hop - i;
        const lvq_real swing = cosines[i] / (lvq_real)2;
        const lvq_real low = half - swing;
        const lvq_real high = half + swing;
        lvq_weigh(&older[i], &newer[i], &history[i], gain, low, high);
        lvq_weigh(&older[mirror], &newer[mirror], &history[mirror], gain, high, low);
    }
}

/* Each band's mean power density. By Parseval's theorem a fixed-point sum stays under 2^60. */
static inline void lvq_band_levels(const lvq_model *model, const lvq_memory *memory, lvq_real gain)
{
    const uint16_t *edges = model->edges.at;
    const uint16_t *places = model->places.at;
    const lvq_real *spectrum = memory->frame;
    const lvq_wide bin_floor = lvq_floor_at(model->settings->power_floor, gain);
    const lvq_real gain_db = lvq_decibels(lvq_product(gain, gain));
    for (size_t band = 0u; band < model->settings->bands; band++) {
        const size_t end = edges[band + 1u];
        const size_t bins = end - edges[band];
        lvq_wide power = bin_floor * (lvq_wide)bins;
        for (size_t k = edges[band]; k < end; k++) {
            const lvq_complex bin = lvq_get(&spectrum[places[k]]);
            power += lvq_product(bin.re, bin.re);
            power += lvq_product(bin.im, bin.im);
        }
        memory->levels[band] = (lvq_decibels(power) - gain_db) + model->offsets_db.at[band];
    }
}

/* Fill memory->levels from samples that lie within low..high. */
static inline void lvq_spectrum(const lvq_model *model, const lvq_memory *memory, int32_t low,
                                int32_t high)
{
    const lvq_real gain = lvq_gain_for(low, high);
    lvq_hann(model, memory, gain);
    lvq_fft(model, memory->frame);
    lvq_band_levels(model, memory, gain);
}

/* Remove the mean level unless the model is calibrated, then the model's centre: far from the
 * origin, the two projections that a distance subtracts would cancel. */
static inline void lvq_centre_levels(const lvq_model *model, lvq_real *levels)
{
    const uint32_t bands = model->settings->bands;
    lvq_real mean_db = LVQ_ZERO;
    if (model->settings->calibrated == 0u) {
        lvq_wide total = LVQ_ZERO;
        for (size_t band = 0u; band < bands; band++) {
            total += levels[band];
        }
        mean_db = (lvq_real)lvq_mean(total, bands);
    }
    for (size_t band = 0u; band < bands; band++) {
        levels[band] = (levels[band] - mean_db) - model->centre_db.at[band];
    }
}

#endif
