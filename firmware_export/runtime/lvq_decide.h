/* Decide: is a window familiar, and is its nearest class reliable enough? */
#ifndef LVQ_DECIDE_H
#define LVQ_DECIDE_H

#include "lvq_state.h"
#include "lvq_vector.h"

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

/* Complete a scored window's decision. One with a fault keeps that fault as its status. */
static inline void lvq_decide(const lvq_model *model, lvq_decision *decision,
                              const lvq_ranking *ranking)
{
    decision->nearest = (int32_t)ranking->winner;
    decision->reliability = lvq_reliability(model->settings, ranking);
    if (decision->status == LVQ_ACCEPTED) {
        if (decision->residual_db > model->settings->residual_limit_db) {
            decision->status = LVQ_UNFAMILIAR;
        } else if (decision->reliability < model->thresholds[ranking->winner]) {
            decision->status = LVQ_AMBIGUOUS;
        } else {
            decision->label = decision->nearest;
        }
    }
}

#endif
