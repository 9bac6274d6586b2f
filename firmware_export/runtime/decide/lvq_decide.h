/* Decide: a window is accepted if it is familiar and its nearest class, if any, is reliable. */
#ifndef LVQ_DECIDE_H
#define LVQ_DECIDE_H

#include "lvq_gate.h"
#include "lvq_reading.h"
#include "lvq_reliability.h"

/* A window with a fault keeps that fault as its status. */
static inline void lvq_judge(const lvq_model *model, lvq_stream *stream)
{
    const lvq_real *thresholds = lvq_reals(model, model->thresholds);
    lvq_decision *decision = &stream->decision;
    if ((decision->status == LVQ_ACCEPTED) && !stream->testing) {
        decision->cause = lvq_gate(model, stream);
        if (decision->cause != LVQ_FAMILIAR) {
            decision->status = LVQ_UNFAMILIAR;
        } else if ((model->classes > 0u) &&
                   (decision->reliability < thresholds[decision->nearest])) {
            decision->status = LVQ_AMBIGUOUS;
        } else {
            decision->label = decision->nearest;
        }
    }
}

/* Complete a scored window's decision. */
static inline void lvq_decide(const lvq_model *model, lvq_stream *stream,
                              const lvq_ranking *ranking)
{
    lvq_decision *decision = &stream->decision;
    decision->nearest = (int32_t)ranking->winner;
    decision->reliability = lvq_reliability(model, stream->memory.distances, ranking);
    lvq_judge(model, stream);
}

/* The same for a value model, whose nearest class is the likeliest stretch. */
static inline void lvq_decide_value(const lvq_model *model, lvq_stream *stream)
{
    lvq_decision *decision = &stream->decision;
    const lvq_reading reading = lvq_read(lvq_quantity_of(model), stream->place, LVQ_ONE);
    if (model->classes > 0u) {
        const lvq_ranking ranking = lvq_rank_stretches(model, &reading);
        decision->nearest = (int32_t)ranking.winner;
        decision->reliability = LVQ_ONE - (lvq_real)ranking.least;
    }
    lvq_judge(model, stream);
    if (lvq_is_familiar(decision->status)) {
        const lvq_interval interval = lvq_interval_of(lvq_quantity_of(model), &reading);
        decision->has_value = true;
        decision->value = interval.value;
        decision->low = interval.low;
        decision->high = interval.high;
    }
}

#endif
