/* Small sums and ratios that several stages share. */
#ifndef LVQ_VECTOR_H
#define LVQ_VECTOR_H

#include "lvq_math.h"

static LVQ_ALWAYS_INLINE lvq_real lvq_times(lvq_real value, lvq_real fraction)
{
    return lvq_narrow(lvq_product(value, fraction));
}

/* part / whole, kept within 0..1. */
static LVQ_NEVER_INLINE lvq_real lvq_fraction(lvq_wide part, lvq_wide whole)
{
    lvq_real fraction = LVQ_ZERO;
    if (part > LVQ_ZERO) {
        fraction = (part < whole) ? lvq_quotient(part, whole) : LVQ_ONE;
    }
    return fraction;
}

/* Unrolled by four, since the loop's test would otherwise cost as much as the products. */
static inline lvq_real lvq_dot(const lvq_real *a, const lvq_real *b, size_t count)
{
    const size_t fours = count - (count % 4u);
    lvq_wide total = LVQ_ZERO;
    for (size_t i = 0u; i < fours; i += 4u) {
        total += lvq_product(a[i], b[i]);
        total += lvq_product(a[i + 1u], b[i + 1u]);
        total += lvq_product(a[i + 2u], b[i + 2u]);
        total += lvq_product(a[i + 3u], b[i + 3u]);
    }
    for (size_t i = fours; i < count; i++) {
        total += lvq_product(a[i], b[i]);
    }
    return lvq_narrow(total);
}

static LVQ_NEVER_INLINE void lvq_clear_sums(lvq_sum *sums, size_t count)
{
    for (size_t i = 0u; i < count; i++) {
        lvq_clear(&sums[i]);
    }
}

/* Plain totals, for the residual. Like Python's, they need no compensation for rounding. */

static inline void lvq_clear_all(lvq_wide *totals, size_t count)
{
    for (size_t i = 0u; i < count; i++) {
        totals[i] = LVQ_ZERO;
    }
}

static inline void lvq_add_all(lvq_wide *totals, const lvq_real *values, size_t count)
{
    for (size_t i = 0u; i < count; i++) {
        totals[i] += values[i];
    }
}

static LVQ_NEVER_INLINE void lvq_mean_all(lvq_real *means, const lvq_wide *totals, size_t count,
                                          uint32_t frames)
{
    for (size_t i = 0u; i < count; i++) {
        means[i] = (lvq_real)lvq_mean(totals[i], frames);
    }
}

/* The two least of the values offered so far. Of equal values the first wins. */
typedef struct {
    lvq_wide least;
    lvq_wide second;
    uint32_t winner;
} lvq_ranking;

static inline lvq_ranking lvq_no_ranking(void)
{
    const lvq_ranking ranking = {LVQ_WIDE_MAX, LVQ_WIDE_MAX, 0u};
    return ranking;
}

static inline void lvq_offer(lvq_ranking *ranking, uint32_t index, lvq_wide value)
{
    if (value < ranking->second) {
        ranking->second = value;
    }
    if (value < ranking->least) {
        ranking->second = ranking->least;
        ranking->least = value;
        ranking->winner = index;
    }
}

#endif
