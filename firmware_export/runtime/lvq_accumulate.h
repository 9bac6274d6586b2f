/* Accumulate: add each decided window to the evidence for the drive's verdict. */
#ifndef LVQ_ACCUMULATE_H
#define LVQ_ACCUMULATE_H

#include "lvq_state.h"
#include "lvq_vector.h"

static inline void lvq_open_evidence(const lvq_model *model, lvq_stream *stream)
{
    lvq_clear_sums(stream->memory.evidence, model->settings->classes);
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
 * judged windows, and their mean too. Standing changes nothing, once the drive has begun. */
static inline void lvq_accumulate(const lvq_model *model, lvq_stream *stream, lvq_wide least)
{
    const lvq_settings *settings = model->settings;
    const lvq_status status = stream->decision.status;
    const bool driving = lvq_was_judged(status) || !lvq_is_standing(settings, &stream->decision);
    lvq_sum *evidence = stream->memory.evidence;
    if (driving) {
        lvq_fade(stream->counts, LVQ_STATUSES, stream->has_driven ? settings->loss : LVQ_ONE);
        stream->has_driven = true;
        lvq_fade(evidence, settings->classes, settings->loss);
        if (!lvq_was_judged(status)) {
            lvq_fade(evidence, settings->classes, settings->loss);
        }
        for (size_t k = 0u; (k < settings->classes) && lvq_is_familiar(status); k++) {
            lvq_add(&evidence[k], stream->memory.distances[k] - least);
        }
    }
    lvq_sum *count = &stream->counts[lvq_is_familiar(status) ? LVQ_AMBIGUOUS : status];
    if (driving || (!stream->has_driven && (count->total < (LVQ_WIDE_MAX / (lvq_wide)2)))) {
        lvq_add(count, LVQ_ONE);
    }
}

/* The commonest status of the recent driving, or of the standing if there was none. Before the
 * first window that is LVQ_SILENT. */
static inline lvq_status lvq_why_undecided(const lvq_sum *counts)
{
    static const lvq_status reasons[LVQ_STATUSES - 1u] = {
        LVQ_AMBIGUOUS, LVQ_UNFAMILIAR, LVQ_SPEED_OUT_OF_RANGE, LVQ_NO_SPEED,
        LVQ_CLIPPED,   LVQ_SILENT,     LVQ_DROPOUT};
    lvq_status reason = LVQ_SILENT;
    lvq_wide most = LVQ_ZERO;
    for (size_t i = 0u; i < (LVQ_STATUSES - 1u); i++) {
        if (counts[reasons[i]].total > most) {
            most = counts[reasons[i]].total;
            reason = reasons[i];
        }
    }
    return reason;
}

/* That the leader is right, when its margin is this share of the verdict's reach. */
static inline lvq_real lvq_leader_probability(const lvq_settings *settings, lvq_real share)
{
    const lvq_real logistic = lvq_fraction(LVQ_ONE, (lvq_wide)LVQ_ONE + lvq_decay(share));
    return lvq_blend(logistic, lvq_one_over(2u), settings->verdict_lapse);
}

/* The drive so far. */
static inline lvq_verdict lvq_get_verdict(const lvq_model *model, const lvq_stream *stream)
{
    lvq_verdict verdict = {LVQ_NONE, LVQ_NONE, LVQ_SILENT, LVQ_ZERO, LVQ_ZERO, LVQ_ZERO};
    if (stream->rate_fits) {
        const lvq_settings *settings = model->settings;
        const lvq_wide familiar = stream->counts[LVQ_AMBIGUOUS].total;
        const lvq_wide judged = familiar + stream->counts[LVQ_UNFAMILIAR].total;
        lvq_ranking ranking = lvq_no_ranking();
        for (uint32_t k = 0u; k < settings->classes; k++) {
            lvq_offer(&ranking, k, stream->memory.evidence[k].total);
        }
        verdict.windows = lvq_part(judged, LVQ_ONE_WINDOW);
        verdict.reason = lvq_why_undecided(stream->counts);
        const lvq_wide windows = verdict.windows + settings->prior_windows;
        if ((ranking.second > ranking.least) && (windows > LVQ_ZERO)) {
            /* A mean, not a sum: a long doubtful drive must not become a certain one. */
            verdict.margin = lvq_per_window(ranking.second - ranking.least, windows);
            verdict.nearest = (int32_t)ranking.winner;
            if (settings->has_probability != 0u) {
                const lvq_real share = lvq_fraction(verdict.margin, settings->verdict_reach);
                verdict.probability = lvq_leader_probability(settings, share);
            }
            if ((familiar >= lvq_part(judged, settings->familiar_share)) &&
                (verdict.margin >= model->verdict_thresholds[ranking.winner])) {
                verdict.label = verdict.nearest;
                verdict.reason = LVQ_ACCEPTED;
            }
        }
    }
    return verdict;
}

#endif
