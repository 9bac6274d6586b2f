/* Accumulate: add each decided window to the evidence for the drive's verdict. */
#ifndef LVQ_ACCUMULATE_H
#define LVQ_ACCUMULATE_H

#include "lvq_state.h"
#include "lvq_vector.h"

static inline void lvq_fade_and_add(lvq_sum *sum, lvq_wide value, lvq_wide memory_windows)
{
    lvq_add(sum, value - lvq_per_window(sum->total, memory_windows));
}

/* Each class gathers the amount by which its distance exceeds the least. An unfamiliar window is
 * driving that supports no class, so it dilutes the evidence. */
static inline void lvq_accumulate(const lvq_model *model, lvq_stream *stream, lvq_status status,
                                  lvq_wide least)
{
    const lvq_settings *settings = model->settings;
    if (stream->counts[status] < UINT32_MAX) {
        stream->counts[status]++;
    }
    if (lvq_was_judged(status)) {
        for (size_t k = 0u; k < settings->classes; k++) {
            lvq_wide excess = LVQ_ZERO;
            if (lvq_is_familiar(status)) {
                excess = stream->memory.distances[k] - least;
            }
            lvq_fade_and_add(&stream->memory.evidence[k], excess, settings->memory_windows);
        }
        lvq_fade_and_add(&stream->evidence_windows, LVQ_ONE_WINDOW, settings->memory_windows);
    }
}

/* Why there is no verdict. Before the first window that is LVQ_SILENT. */
static inline lvq_status lvq_why_undecided(const uint32_t *counts)
{
    static const lvq_status faults[5] = {LVQ_SPEED_OUT_OF_RANGE, LVQ_NO_SPEED, LVQ_CLIPPED,
                                         LVQ_SILENT, LVQ_DROPOUT};
    const uint64_t familiar = (uint64_t)counts[LVQ_ACCEPTED] + counts[LVQ_AMBIGUOUS];
    lvq_status reason = LVQ_SILENT;
    if (counts[LVQ_UNFAMILIAR] > familiar) {
        reason = LVQ_UNFAMILIAR;
    } else if (familiar > 0u) {
        reason = LVQ_AMBIGUOUS;
    } else {
        uint32_t most = 0u;
        for (size_t i = 0u; i < 5u; i++) {
            if (counts[faults[i]] > most) {
                most = counts[faults[i]];
                reason = faults[i];
            }
        }
    }
    return reason;
}

/* The drive so far. */
static inline lvq_verdict lvq_get_verdict(const lvq_model *model, const lvq_stream *stream)
{
    lvq_verdict verdict = {LVQ_NONE, LVQ_NONE, LVQ_SILENT, LVQ_ZERO, LVQ_ZERO};
    if (stream->rate_fits) {
        lvq_ranking ranking = lvq_no_ranking();
        for (uint32_t k = 0u; k < model->settings->classes; k++) {
            lvq_offer(&ranking, k, stream->memory.evidence[k].total);
        }
        verdict.windows = stream->evidence_windows.total;
        verdict.reason = lvq_why_undecided(stream->counts);
        if (ranking.second > ranking.least) {
            /* A mean, not a sum: a long doubtful drive must not become a certain one. */
            verdict.margin = lvq_per_window(ranking.second - ranking.least,
                                            verdict.windows + model->settings->prior_windows);
            verdict.nearest = (int32_t)ranking.winner;
            if (verdict.margin >= model->verdict_thresholds[ranking.winner]) {
                verdict.label = verdict.nearest;
                verdict.reason = LVQ_ACCEPTED;
            }
        }
    }
    return verdict;
}

#endif
