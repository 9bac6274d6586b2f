/* Frames to windows, and each window to a decision. */
#ifndef LVQ_WINDOW_H
#define LVQ_WINDOW_H

#include "lvq_bands.h"
#include "lvq_basis.h"
#include "lvq_distance.h"
#include "lvq_verdict.h"

static LVQ_NEVER_INLINE void lvq_open_window(const lvq_model *model, lvq_stream *stream)
{
    const lvq_settings *settings = model->settings;
    lvq_window *window = &stream->window;
    window->frames = 0u;
    window->heard = 0u;
    window->speeds = 0u;
    for (size_t i = 0u; i < LVQ_STATUSES; i++) {
        window->faults[i] = 0u;
    }
    lvq_clear(&window->speed_sum);
    lvq_clear_all(stream->memory.level_sums, settings->bands);
    lvq_clear_all(stream->memory.phi_sums, settings->terms);
    lvq_clear_sums(stream->memory.distance_sums, 2u * (size_t)settings->classes);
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

/* With d and d' the unsquared distances to the nearest class and the next (Cordella et al.):
 * rho1 = 1 - d / scale, rho2 = (d' - d) / scale and rho3 = 1 - d / d'. */
static inline lvq_real lvq_reliability(const lvq_settings *settings, const lvq_ranking *ranking)
{
    const lvq_wide own = lvq_root(ranking->least);
    const lvq_wide other = lvq_root(ranking->second);
    const lvq_wide scale = settings->reliability_scale;
    const lvq_wide reference = (settings->measure == 1u) ? scale : other;
    return lvq_fraction(reference - own, (settings->measure == 3u) ? other : scale);
}

/* Decide a window that has enough usable frames. */
static inline void lvq_gate(const lvq_model *model, lvq_stream *stream, const lvq_ranking *ranking)
{
    lvq_memory *memory = &stream->memory;
    const uint32_t usable = stream->window.faults[LVQ_ACCEPTED];
    lvq_decision *decision = &stream->decision;
    /* A prototype is linear in phi, so the mean phi gives the mean prototype. */
    lvq_mean_all(memory->levels, memory->level_sums, model->settings->bands, usable);
    lvq_mean_all(memory->phi, memory->phi_sums, model->settings->terms, usable);
    decision->residual_db = lvq_residual_db(model, memory, ranking->winner);
    if (decision->residual_db > model->settings->residual_limit_db) {
        decision->status = LVQ_UNFAMILIAR;
    } else if (decision->reliability < model->thresholds[ranking->winner]) {
        decision->status = LVQ_AMBIGUOUS;
    } else {
        decision->label = decision->nearest;
    }
    lvq_add_evidence(model, stream, decision->status, ranking->least);
}

/* With too few usable frames, the nearest class comes from all the heard ones. */
static inline void lvq_judge(const lvq_model *model, lvq_stream *stream)
{
    const lvq_settings *settings = model->settings;
    lvq_memory *memory = &stream->memory;
    const bool usable = stream->decision.status == LVQ_ACCEPTED;
    const lvq_sum *sums = &memory->distance_sums[usable ? 0u : settings->classes];
    const uint32_t frames = usable ? stream->window.faults[LVQ_ACCEPTED] : stream->window.heard;
    lvq_ranking ranking = lvq_no_ranking();
    for (uint32_t k = 0u; k < settings->classes; k++) {
        memory->distances[k] = lvq_mean(sums[k].total, frames);
        lvq_offer(&ranking, k, memory->distances[k]);
    }
    stream->decision.nearest = (int32_t)ranking.winner;
    stream->decision.reliability = lvq_reliability(settings, &ranking);
    if (usable) {
        lvq_gate(model, stream, &ranking);
    }
}

static inline void lvq_blank_decision(lvq_stream *stream, lvq_status status)
{
    lvq_decision *decision = &stream->decision;
    decision->window = stream->windows;
    decision->status = status;
    decision->label = LVQ_NONE;
    decision->nearest = LVQ_NONE;
    decision->reliability = LVQ_ZERO;
    decision->residual_db = LVQ_ZERO;
    decision->speed = LVQ_ZERO;
    decision->has_speed = false;
}

static inline void lvq_close_window(const lvq_model *model, lvq_stream *stream)
{
    const lvq_window *window = &stream->window;
    lvq_decision *decision = &stream->decision;
    lvq_blank_decision(stream, lvq_window_fault(window->faults, stream->window_frames));
    if (window->speeds > 0u) {
        decision->speed = (lvq_real)lvq_mean(window->speed_sum.total, window->speeds);
        decision->has_speed = true;
    }
    if (window->heard > 0u) {
        lvq_judge(model, stream);
    }
    if (stream->counts[decision->status] < UINT32_MAX) {
        stream->counts[decision->status]++;
    }
    stream->windows++;
    lvq_open_window(model, stream);
    if (stream->handler != NULL) {
        stream->handler(stream->context, decision);
    }
}

/* Whether a frame has the signal and the speed that a distance needs. */
static inline bool lvq_is_heard(lvq_status fault, const lvq_speed *speed)
{
    return speed->known && (fault != LVQ_SILENT) && (fault != LVQ_DROPOUT);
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
    stream->window.heard++;
}

/* Add a frame, whose levels are in memory->levels if it is heard. */
static inline void lvq_add_frame(const lvq_model *model, lvq_stream *stream, lvq_status fault,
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
    if (lvq_is_heard(fault, speed)) {
        lvq_compare_frame(model, stream, status == LVQ_ACCEPTED, speed->value);
    }
    window->faults[status]++;
    window->frames++;
    if (window->frames == stream->window_frames) {
        lvq_close_window(model, stream);
    }
}

#endif
