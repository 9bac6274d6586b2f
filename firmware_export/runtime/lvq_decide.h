/* Decide: a window is accepted if it is familiar and its nearest class is reliable enough. */
#ifndef LVQ_DECIDE_H
#define LVQ_DECIDE_H

#include "lvq_gate.h"
#include "lvq_reliability.h"

/* Complete a scored window's decision. One with a fault keeps that fault as its status. */
static inline void lvq_decide(const lvq_model *model, lvq_stream *stream,
                              const lvq_ranking *ranking)
{
    lvq_decision *decision = &stream->decision;
    decision->nearest = (int32_t)ranking->winner;
    decision->reliability = lvq_reliability(model->settings, stream->memory.distances, ranking);
    if (decision->status == LVQ_ACCEPTED) {
        decision->cause = lvq_gate(model, stream);
        if (decision->cause != LVQ_FAMILIAR) {
            decision->status = LVQ_UNFAMILIAR;
        } else if (decision->reliability < model->thresholds[ranking->winner]) {
            decision->status = LVQ_AMBIGUOUS;
        } else {
            decision->label = decision->nearest;
        }
    }
}

#endif
