/* Accumulate: add each decided window to the evidence for the drive's verdict. */
#ifndef LVQ_ACCUMULATE_H
#define LVQ_ACCUMULATE_H

#include "lvq_state.h"
#include "lvq_vector.h"

static inline void lvq_open_evidence(const lvq_model *model, lvq_stream *stream)
{
    const size_t sums = (model->quantity == 0u) ? model->classes : 1u;
    lvq_clear_sums(stream->memory.evidence, sums);
    lvq_clear_sums(stream->counts, LVQ_STATUSES);
    stream->has_driven = false;
}

/* In fixed point the loss is rounded up, so that old evidence reaches 0. */
static LVQ_NEVER_INLINE void lvq_fade(lvq_sum *sums, size_t count, lvq_real loss)
{
    for (size_t i = 0u; i < count; i++) {
        lvq_add(&sums[i], lvq_part(-sums[i].total, loss));
    }
}

/* An unknown speed counts as driving. */
static inline bool lvq_is_standing(const lvq_settings *settings, const lvq_decision *decision)
{
    const lvq_real speed = decision->speed;
    return decision->has_speed && ((speed < settings->min_speed) || (lvq_size(speed) <= LVQ_ZERO));
}

/* Each class gathers the amount by which its distance exceeds the least. An unfamiliar window
 * supports no class, so it dilutes the evidence. Driving that was not heard fades the count of
 * judged windows, and their mean too. */
static inline void lvq_add_distances(const lvq_model *model, lvq_stream *stream,
                                     lvq_wide least)
{
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_status status = stream->decision.status;
    lvq_sum *evidence = stream->memory.evidence;
    lvq_fade(evidence, model->classes, settings->loss);
    if (!lvq_was_judged(status)) {
        lvq_fade(evidence, model->classes, settings->loss);
    }
    for (size_t k = 0u; (k < model->classes) && lvq_is_familiar(status); k++) {
        lvq_add(&evidence[k], stream->memory.distances[k] - least);
    }
}

/* The sum fades as the count of familiar windows does, so their mean stays. */
static inline void lvq_add_place(const lvq_settings *settings, lvq_stream *stream)
{
    lvq_fade(stream->memory.evidence, 1u, settings->loss);
    if (lvq_is_familiar(stream->decision.status)) {
        lvq_add(stream->memory.evidence, stream->place);
    }
}

/* Standing changes nothing, once the drive has begun. */
static LVQ_ALWAYS_INLINE void lvq_accumulate(const lvq_model *model, lvq_stream *stream,
                                             lvq_wide least)
{
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_status status = stream->decision.status;
    const bool driving = lvq_was_judged(status) || !lvq_is_standing(settings, &stream->decision);
    if (driving) {
        lvq_fade(stream->counts, LVQ_STATUSES, stream->has_driven ? settings->loss : LVQ_ONE);
        stream->has_driven = true;
        if (model->quantity == 0u) {
            lvq_add_distances(model, stream, least);
        } else {
            lvq_add_place(settings, stream);
        }
    }
    lvq_sum *count = &stream->counts[lvq_is_familiar(status) ? LVQ_AMBIGUOUS : status];
    if (driving || (!stream->has_driven && (count->total < (LVQ_WIDE_MAX / (lvq_wide)2)))) {
        lvq_add(count, LVQ_ONE);
    }
}

#endif
