/* Score: sum frames into a window, and measure the window against the prototypes. */
#ifndef LVQ_SCORE_H
#define LVQ_SCORE_H

#include "lvq_bands.h"
#include "lvq_basis.h"
#include "lvq_distance.h"

static LVQ_NEVER_INLINE void lvq_open_window(const lvq_model *model, lvq_stream *stream)
{
    const lvq_settings *settings = model->settings;
    lvq_window *window = &stream->window;
    window->frames = 0u;
    window->compared = 0u;
    window->speeds = 0u;
    for (size_t i = 0u; i < LVQ_STATUSES; i++) {
        window->faults[i] = 0u;
    }
    lvq_clear(&window->speed_sum);
    lvq_clear_all(stream->memory.level_sums, settings->bands);
    lvq_clear_all(stream->memory.phi_sums, settings->terms);
    lvq_clear_sums(stream->memory.distance_sums, 2u * (size_t)settings->classes);
}

/* Whether a frame has the signal and the speed that a distance needs. */
static inline bool lvq_can_compare(lvq_status fault, const lvq_speed *speed)
{
    return speed->known && lvq_has_signal(fault);
}

/* Each frame is compared at its own speed, and only the distances are averaged. */
static inline void lvq_compare_frame(const lvq_model *model, lvq_stream *stream, bool usable,
                                     lvq_real speed)
{
    lvq_memory *memory = &stream->memory;
    const size_t classes = model->settings->classes;
    lvq_centre_levels(model, memory->levels);
    lvq_basis(model, memory, speed);
    lvq_distances(model, memory);
    for (size_t k = 0u; k < classes; k++) {
        lvq_add(&memory->distance_sums[classes + k], memory->distances[k]);
        if (usable) {
            lvq_add(&memory->distance_sums[k], memory->distances[k]);
        }
    }
    if (usable) {
        lvq_add_all(memory->level_sums, memory->levels, model->settings->bands);
        lvq_add_all(memory->phi_sums, memory->phi, model->settings->terms);
    }
    stream->window.compared++;
}

/* Add a frame, whose levels are in memory->levels if it can be compared. */
static inline void lvq_score_frame(const lvq_model *model, lvq_stream *stream, lvq_status fault,
                                   const lvq_speed *speed)
{
    const lvq_settings *settings = model->settings;
    lvq_window *window = &stream->window;
    lvq_status status = fault;
    if (speed->known) {
        const lvq_real value = speed->value;
        lvq_add(&window->speed_sum, value);
        window->speeds++;
        if ((fault == LVQ_ACCEPTED) &&
            ((value < settings->lowest_speed) || (value > settings->highest_speed))) {
            status = LVQ_SPEED_OUT_OF_RANGE;
        }
    } else {
        status = (fault == LVQ_ACCEPTED) ? LVQ_NO_SPEED : fault;
    }
    if (lvq_can_compare(fault, speed)) {
        lvq_compare_frame(model, stream, status == LVQ_ACCEPTED, speed->value);
    }
    window->faults[status]++;
    window->frames++;
}

/* Any lost audio, or else the first fault that leaves under half the window's frames. */
static inline lvq_status lvq_window_fault(const uint32_t *faults, uint32_t window_frames)
{
    const uint32_t needed = (window_frames + 1u) / 2u;
    const uint32_t with_speed = faults[LVQ_ACCEPTED] + faults[LVQ_SPEED_OUT_OF_RANGE];
    const uint32_t unclipped = with_speed + faults[LVQ_NO_SPEED];
    lvq_status fault;
    if (faults[LVQ_DROPOUT] > 0u) {
        fault = LVQ_DROPOUT;
    } else if ((unclipped + faults[LVQ_CLIPPED]) < needed) {
        fault = LVQ_SILENT;
    } else if (unclipped < needed) {
        fault = LVQ_CLIPPED;
    } else if (with_speed < needed) {
        fault = LVQ_NO_SPEED;
    } else if (faults[LVQ_ACCEPTED] < needed) {
        fault = LVQ_SPEED_OUT_OF_RANGE;
    } else {
        fault = LVQ_ACCEPTED;
    }
    return fault;
}

/* Fill memory->distances with the window's means and rank them. A window without a fault also gets
 * its residual. With too few usable frames, all the compared ones count; there must be one. */
static inline lvq_ranking lvq_score(const lvq_model *model, lvq_stream *stream, bool usable)
{
    const lvq_settings *settings = model->settings;
    lvq_memory *memory = &stream->memory;
    const lvq_sum *sums = &memory->distance_sums[usable ? 0u : settings->classes];
    const uint32_t frames = usable ? stream->window.faults[LVQ_ACCEPTED] : stream->window.compared;
    lvq_ranking ranking = lvq_no_ranking();
    for (uint32_t k = 0u; k < settings->classes; k++) {
        memory->distances[k] = lvq_mean(sums[k].total, frames);
        lvq_offer(&ranking, k, memory->distances[k]);
    }
    if (usable) {
        /* A prototype is linear in phi, so the mean phi gives the mean prototype. */
        lvq_mean_all(memory->levels, memory->level_sums, settings->bands, frames);
        lvq_mean_all(memory->phi, memory->phi_sums, settings->terms, frames);
        stream->decision.residual_db = lvq_residual_db(model, memory, ranking.winner);
    }
    return ranking;
}

#endif
