/* Score: sum frames into a window, and measure the window against the prototypes. */
#ifndef LVQ_SCORE_H
#define LVQ_SCORE_H

#include "lvq_bands.h"
#include "lvq_basis.h"
#include "lvq_estimate.h"
#include "lvq_spread.h"

static LVQ_RARELY void lvq_open_window(const lvq_model *model, lvq_stream *stream)
{
    lvq_window *window = &stream->window;
    window->frames = 0u;
    window->compared = 0u;
    window->speeds = 0u;
    for (size_t i = 0u; i < LVQ_STATUSES; i++) {
        window->faults[i] = 0u;
    }
    lvq_clear(&window->speed_sum);
    lvq_clear(&window->level_sum);
    lvq_clear_all(stream->memory.means, model->bands);
    lvq_clear_all(stream->memory.mean_phi, model->terms);
    if (lvq_has_spread(model)) {
        lvq_clear_all(&stream->memory.means[model->bands], model->bands);
        lvq_clear_all(stream->memory.variances, 2u * (size_t)model->bands);
    }
    if (lvq_is_classifier(model)) {
        lvq_clear_sums(stream->memory.distance_sums, 2u * (size_t)model->classes);
    } else {
        lvq_clear_all(&stream->memory.means[model->bands], model->bands);
        lvq_clear_all(&stream->memory.mean_phi[model->terms], model->terms);
    }
}

/* Whether a frame has the signal and the speed that a distance needs. */
static inline bool lvq_can_compare(lvq_status fault, const lvq_speed *speed)
{
    return speed->known && lvq_has_signal(fault);
}

/* Whether the means of flawed frames are needed: those that are clipped or out of range. */
static inline bool lvq_averages_flawed(const lvq_model *model)
{
    return lvq_has_spread(model) || !lvq_is_classifier(model);
}

/* Each frame is compared at its own speed, and only the distances are averaged. A value model
 * compares no frames, and averages their levels and phi instead. A frame counts among the usable or
 * the flawed, and the window joins the two if it must. */
static inline void lvq_compare_frame(const lvq_model *model, lvq_stream *stream, bool usable,
                                     lvq_real speed)
{
    lvq_memory *memory = &stream->memory;
    lvq_window *window = &stream->window;
    const size_t set = usable ? (size_t)0 : (size_t)1;
    const uint32_t usable_frames = window->faults[LVQ_ACCEPTED];
    const uint32_t earlier = usable ? usable_frames : (window->compared - usable_frames);
    const lvq_real weight = lvq_one_over(earlier + 1u);
    const lvq_real level_db = lvq_centre_levels(model, memory->levels);
    const lvq_real position = lvq_position(lvq_settings_of(model), speed);
    lvq_basis(model, memory, position);
    if (lvq_is_classifier(model)) {
        lvq_metric_basis(model, memory, position);
        lvq_distances(model, memory);
        for (size_t k = 0u; k < model->classes; k++) {
            lvq_add(&memory->distance_sums[(set * model->classes) + k], memory->distances[k]);
        }
    }
    if (usable) {
        lvq_add(&window->level_sum, level_db);
    }
    if (lvq_has_spread(model)) {
        lvq_add_spread(model, memory, set * model->bands, weight);
    }
    if (usable || lvq_averages_flawed(model)) {
        lvq_blend_all(&memory->means[set * model->bands], memory->levels, model->bands, weight);
    }
    if (usable || !lvq_is_classifier(model)) {
        lvq_blend_all(&memory->mean_phi[set * model->terms], memory->phi, model->terms, weight);
    }
    window->compared++;
}

static inline lvq_real lvq_flawed_share(const lvq_window *window)
{
    const uint32_t flawed = window->compared - window->faults[LVQ_ACCEPTED];
    return lvq_fraction((lvq_wide)flawed, (lvq_wide)window->compared);
}

/* Add a frame, whose levels are in memory->levels if it can be compared. */
static inline void lvq_score_frame(const lvq_model *model, lvq_stream *stream, lvq_status fault,
                                   const lvq_speed *speed)
{
    const lvq_settings *settings = lvq_settings_of(model);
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

/* Fill in the level and the residual of a window without a fault. */
static inline void lvq_describe_window(const lvq_model *model, lvq_stream *stream,
                                       lvq_real residual_db)
{
    const lvq_window *window = &stream->window;
    lvq_decision *decision = &stream->decision;
    decision->level_db = (lvq_real)lvq_mean(window->level_sum.total, window->faults[LVQ_ACCEPTED]);
    decision->residual_db = residual_db;
    lvq_find_furthest_band(stream->memory.means, model->bands, decision);
}

/* Fill memory->distances with the window's means and rank them. A window without a fault also gets
 * its residual, in memory->means. With too few usable frames, all the compared ones count; there
 * must be one. */
static inline lvq_ranking lvq_score(const lvq_model *model, lvq_stream *stream, bool usable)
{
    lvq_memory *memory = &stream->memory;
    const lvq_sum *sums = memory->distance_sums;
    const uint32_t frames = usable ? stream->window.faults[LVQ_ACCEPTED] : stream->window.compared;
    lvq_ranking ranking = lvq_no_ranking();
    for (size_t k = 0u; k < model->classes; k++) {
        const lvq_wide flawed = usable ? LVQ_ZERO : sums[model->classes + k].total;
        memory->distances[k] = lvq_mean(sums[k].total + flawed, frames);
    }
    if (lvq_has_spread(model)) {
        if (!usable) {
            lvq_join_spreads(model, memory, lvq_flawed_share(&stream->window));
        }
        lvq_add_spread_distances(model, memory);
    }
    for (uint32_t k = 0u; k < model->classes; k++) {
        lvq_offer(&ranking, k, memory->distances[k]);
    }
    if (usable) {
        lvq_describe_window(model, stream, lvq_residual(model, memory, ranking.winner));
    }
    return ranking;
}

/* The same for a value model, which sets stream->place. */
static inline void lvq_score_value(const lvq_model *model, lvq_stream *stream, bool usable)
{
    lvq_memory *memory = &stream->memory;
    if (!usable) {
        const lvq_real share = lvq_flawed_share(&stream->window);
        lvq_blend_all(memory->means, &memory->means[model->bands], model->bands, share);
        lvq_blend_all(memory->mean_phi, &memory->mean_phi[model->terms], model->terms, share);
    }
    lvq_project_parts(model, memory, memory->means, memory->mean_phi);
    stream->place = lvq_nearest_place(memory->projection, model->rows);
    if (usable) {
        lvq_describe_window(model, stream, lvq_residual_at(model, memory, stream->place));
    }
}

#endif
