/* The verdict that a drive's evidence supports. */
#ifndef LVQ_VERDICT_H
#define LVQ_VERDICT_H

#include "lvq_reading.h"

static LVQ_ALWAYS_INLINE lvq_verdict lvq_no_verdict(void)
{
    const lvq_verdict verdict = {LVQ_NONE, LVQ_NONE, LVQ_SILENT, LVQ_ZERO, LVQ_ZERO,
                                 LVQ_ZERO, false,    LVQ_ZERO,   LVQ_ZERO, LVQ_ZERO};
    return verdict;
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

static LVQ_ALWAYS_INLINE void lvq_class_verdict(const lvq_model *model,
                                                const lvq_evidence *evidence,
                                                bool enough_familiar, lvq_verdict *verdict)
{
    const lvq_wide *verdict_thresholds = lvq_wides(model, model->verdict_thresholds);
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_wide windows = verdict->windows + settings->prior_windows;
    lvq_ranking ranking = lvq_no_ranking();
    for (uint32_t k = 0u; k < model->classes; k++) {
        lvq_offer(&ranking, k, evidence->sums[k].total);
    }
    if ((ranking.second > ranking.least) && (windows > LVQ_ZERO)) {
        /* A mean, not a sum: a long doubtful drive must not become a certain one. */
        verdict->margin = lvq_per_window(ranking.second - ranking.least, windows);
        verdict->nearest = (int32_t)ranking.winner;
        if (model->has_probability != 0u) {
            const lvq_real share = lvq_fraction(verdict->margin, settings->verdict_reach);
            verdict->probability = lvq_leader_probability(settings, share);
        }
        if (enough_familiar && (verdict->margin >= verdict_thresholds[ranking.winner])) {
            verdict->label = verdict->nearest;
            verdict->reason = LVQ_ACCEPTED;
        }
    }
}

/* The likeliest stretch may be less likely than not, and its margin is then negative. */
static inline void lvq_stretch_verdict(const lvq_model *model, const lvq_reading *reading,
                                       lvq_verdict *verdict)
{
    const lvq_wide *verdict_thresholds = lvq_wides(model, model->verdict_thresholds);
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_ranking ranking = lvq_rank_stretches(model, reading);
    const lvq_real log_odds = lvq_log_odds(lvq_quantity_of(model), ranking.least);
    verdict->nearest = (int32_t)ranking.winner;
    verdict->margin = log_odds;
    if (model->has_probability != 0u) {
        const lvq_real share = lvq_fraction(lvq_size(log_odds), settings->verdict_reach);
        verdict->probability = lvq_leader_probability(settings, share);
        if (log_odds < LVQ_ZERO) {
            verdict->probability = LVQ_ONE - verdict->probability;
        }
    }
    if (verdict->margin >= verdict_thresholds[ranking.winner]) {
        verdict->label = verdict->nearest;
    } else {
        verdict->reason = LVQ_AMBIGUOUS;
    }
}

/* The mean place of the familiar windows, while they are enough of the recent driving. */
static LVQ_RARELY void lvq_value_verdict(const lvq_model *model, const lvq_evidence *evidence,
                                         bool enough_familiar, lvq_verdict *verdict)
{
    const lvq_quantity *quantity = lvq_quantity_of(model);
    const lvq_wide familiar = evidence->counts[LVQ_AMBIGUOUS].total;
    if (enough_familiar && (familiar > LVQ_ZERO)) {
        lvq_wide driven = LVQ_ZERO;
        for (size_t i = 0u; i < LVQ_STATUSES; i++) {
            driven += evidence->counts[i].total;
        }
        verdict->has_value = familiar >= lvq_part(driven, quantity->value_share);
    }
    if (verdict->has_value) {
        const lvq_real place = lvq_fraction(evidence->sums[0].total, familiar);
        const lvq_reading reading = lvq_read(quantity, place, lvq_fraction(LVQ_ONE, familiar));
        const lvq_interval interval = lvq_interval_of(quantity, &reading);
        verdict->value = interval.value;
        verdict->low = interval.low;
        verdict->high = interval.high;
        verdict->reason = LVQ_ACCEPTED;
        if (model->classes > 0u) {
            lvq_stretch_verdict(model, &reading, verdict);
        }
    }
}

static inline bool lvq_has_enough_familiar(const lvq_model *model, const lvq_evidence *evidence)
{
    const lvq_settings *settings = lvq_settings_of(model);
    const lvq_wide familiar = evidence->counts[LVQ_AMBIGUOUS].total;
    const lvq_wide judged = familiar + evidence->counts[LVQ_UNFAMILIAR].total;
    return (familiar >= lvq_part(judged, settings->familiar_share)) &&
           (lvq_part(familiar, LVQ_ONE_WINDOW) >= settings->least_windows);
}

/* Nothing is decided without evidence. */
static LVQ_RARELY lvq_verdict lvq_verdict_of(const lvq_model *model,
                                             const lvq_evidence *evidence)
{
    lvq_verdict verdict = lvq_no_verdict();
    if (evidence != NULL) {
        const lvq_sum *counts = evidence->counts;
        const bool enough_familiar = lvq_has_enough_familiar(model, evidence);
        verdict.windows =
            lvq_part(counts[LVQ_AMBIGUOUS].total + counts[LVQ_UNFAMILIAR].total, LVQ_ONE_WINDOW);
        verdict.reason = lvq_why_undecided(counts);
        if (lvq_is_classifier(model)) {
            lvq_class_verdict(model, evidence, enough_familiar, &verdict);
        } else {
            lvq_value_verdict(model, evidence, enough_familiar, &verdict);
        }
    }
    return verdict;
}

/* The drive so far. */
static inline lvq_verdict lvq_get_verdict(const lvq_model *model, const lvq_stream *stream)
{
    return lvq_verdict_of(model, stream->deciding);
}

#endif
