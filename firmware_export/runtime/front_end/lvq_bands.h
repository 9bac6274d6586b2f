/* Two hops of samples to band levels in dB. */
#ifndef LVQ_BANDS_H
#define LVQ_BANDS_H

#include "lvq_fft.h"
#include "lvq_state.h"

/* The samples at one index of the previous hop and of the newest. */
typedef struct {
    lvq_real *history;
    lvq_real *older;
    lvq_real *newer;
} lvq_cursor;

static LVQ_ALWAYS_INLINE void lvq_move(lvq_cursor *cursor, ptrdiff_t by)
{
    cursor->history = &cursor->history[by];
    cursor->older = &cursor->older[by];
    cursor->newer = &cursor->newer[by];
}

/* Taper sample i of both hops, and keep the newer one for the next frame. The window's second half
 * takes the opposite cosines of its first. */
static LVQ_ALWAYS_INLINE void lvq_taper(lvq_cursor *at, size_t i, lvq_real cosine, lvq_real gain)
{
    const lvq_real sample = at->newer[i];
    at->older[i] = lvq_windowed(at->history[i], gain, cosine);
    at->newer[i] = lvq_windowed(sample, gain, -cosine);
    at->history[i] = sample;
}

/* The periodic Hann window. A quarter wave of cosines serves, working from both ends of the hop. */
static LVQ_NEVER_INLINE void lvq_hann(const lvq_model *model, lvq_memory *memory, lvq_real gain)
{
    const lvq_real *cosines = lvq_reals(model, model->cosines);
    const size_t hop = model->fft_size / 2u;
    lvq_cursor up = {memory->history, memory->frame, memory->arriving};
    lvq_cursor down = up;
    lvq_move(&down, (ptrdiff_t)hop);
    for (size_t left = hop / 2u; left > 0u; left -= 2u) {
        const size_t i = (hop / 2u) - left;
        const lvq_real first = cosines[i];
        const lvq_real second = cosines[i + 1u];
        const lvq_real third = cosines[i + 2u];
        lvq_move(&down, -2);
        lvq_taper(&up, 0u, first, gain);
        lvq_taper(&up, 1u, second, gain);
        lvq_taper(&down, 1u, -second, gain);
        lvq_taper(&down, 0u, -third, gain);
        lvq_move(&up, 2);
    }
}

/* Each band's mean power density. By Parseval's theorem a fixed-point sum stays under 2^60. */
static LVQ_NEVER_INLINE void lvq_band_levels(const lvq_model *model, lvq_memory *memory,
                                             lvq_real gain)
{
    const uint16_t *edges = lvq_indices(model, model->edges);
    const uint16_t *places = lvq_indices(model, model->places);
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_real *frame = memory->frame;
    const lvq_wide power_floor = lvq_floor_at(settings->power_floor, gain);
    const lvq_real offset_db = settings->density_db - lvq_gain_db(gain);
    const uint16_t *place = &places[edges[0]];
    for (size_t band = 0u; band < model->bands; band++) {
        const uint32_t bins = (uint32_t)edges[band + 1u] - edges[band]; /* at least one */
        uint32_t left = bins;
        lvq_wide power = LVQ_ZERO;
        do {
            power += lvq_get_wide(&frame[place[0]]);
            place = &place[1];
            left--;
        } while (left > 0u);
        memory->levels[band] = lvq_decibels(lvq_mean(power, bins) + power_floor) + offset_db;
    }
}

/* Fill memory->levels. No sample's size has a bit above the highest of `peak_bits`. */
static inline void lvq_spectrum(const lvq_model *model, lvq_memory *memory, uint32_t peak_bits)
{
    const lvq_real gain = lvq_gain_for(peak_bits);
    lvq_hann(model, memory, gain);
    lvq_fft(model, memory->frame, false);
    lvq_band_levels(model, memory, gain);
}

/* Remove the mean level unless the model is calibrated, then the model's centre: far from the
 * origin, the two projections that a distance subtracts would cancel. Returns the mean level. */
static inline lvq_real lvq_centre_levels(const lvq_model *model, lvq_real *levels)
{
    const lvq_real *centre_db = lvq_reals(model, model->centre_db);
    const uint32_t bands = model->bands;
    lvq_wide total = LVQ_ZERO;
    for (size_t band = 0u; band < bands; band++) {
        total += levels[band];
    }
    const lvq_real mean_db = (lvq_real)lvq_mean(total, bands);
    const lvq_real removed_db = (model->calibrated == 0u) ? mean_db : LVQ_ZERO;
    for (size_t band = 0u; band < bands; band++) {
        levels[band] = (levels[band] - removed_db) - centre_db[band];
    }
    return mean_db;
}

#endif
