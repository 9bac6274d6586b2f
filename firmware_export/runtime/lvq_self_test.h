/* The self-test: a checksum over the model as it lies in memory, and known answers. */
#ifndef LVQ_SELF_TEST_H
#define LVQ_SELF_TEST_H

#include "lvq.h"
#include "lvq_checksum.h"

#define LVQ_TEST_SCALE_DB ((lvq_wide)10 * LVQ_ONE_DB)

typedef enum {
    LVQ_TEST_PASSED,
    LVQ_TEST_NOT_STARTED,  /* the init function refused the sample rate */
    LVQ_TEST_BAD_CHECKSUM, /* the model's data is not what was exported or loaded */
    LVQ_TEST_BAD_ANSWER    /* the data is, but this build computes something else from it */
} lvq_test_result;

/* Within a thousandth of `scale`, which allows for fused multiply-adds. */
static LVQ_RARELY bool lvq_is_close(lvq_wide value, lvq_wide expected, lvq_wide scale)
{
    const lvq_wide tolerance = lvq_mean(scale, 1000u);
    return (value >= (expected - tolerance)) && (value <= (expected + tolerance));
}

/* Run two frames of pseudo-random noise, as one window, and check its level. */
static inline bool lvq_level_is_right(const lvq_model *model, lvq_stream *stream)
{
    const lvq_settings *settings = lvq_settings_of(model);
    uint32_t noise = 1u;
    int16_t sample = 0;
    const lvq_block block = {lvq_read_shorts, &sample, NULL, 0u, 1u, 0u, 1u};
    stream->window_frames = 2u;
    for (uint32_t i = 0u; i < (3u * (model->frame / 2u)); i++) {
        noise = (noise * 1664525u) + 1013904223u;
        const uint32_t top = noise >> 18u;
        sample = (int16_t)((int32_t)top - 8192);
        (void)lvq_push_block(model, stream, &block, &settings->test_speed);
    }
    return lvq_was_judged(stream->decision.status) &&
           lvq_is_close(stream->decision.level_db, settings->test_level_db, LVQ_TEST_SCALE_DB);
}

/* That noise's distance to each class. */
static inline bool lvq_distances_are_right(const lvq_model *model, const lvq_stream *stream)
{
    bool right = true;
    for (size_t k = 0u; right && (k < model->classes); k++) {
        const lvq_real expected = lvq_reals(model, model->test_distances)[k];
        right = lvq_is_close(lvq_root(stream->memory.distances[k]), expected, expected);
    }
    return right;
}

/* A rho is that of the noise. Noise is too far from every class to test a probability, so that
 * gets a first class at no distance and the others a little behind. */
static inline bool lvq_reliability_is_right(const lvq_model *model, lvq_stream *stream)
{
    const lvq_settings *settings = lvq_settings_of(model);
    lvq_real reliability = stream->decision.reliability;
    bool right = true;
    if (model->measure == LVQ_PROBABILITY) {
        for (size_t k = 0u; k < model->classes; k++) {
            stream->memory.distances[k] = (k == 0u) ? LVQ_ZERO : lvq_mean(settings->reach, 16u);
        }
        reliability = lvq_probability(model, stream->memory.distances, LVQ_ZERO);
    }
    if (model->has_probability != 0u) {
        right = lvq_is_close(lvq_leader_probability(settings, lvq_one_over(32u)),
                             settings->test_verdict_probability, LVQ_ONE);
    }
    return right && lvq_is_close(reliability, settings->test_reliability, LVQ_ONE);
}

/* That noise's distance to the first, the middle and the last place. Its nearest place could be a
 * tie, so the search gets a continuum of one row instead. */
static inline bool lvq_estimate_is_right(const lvq_model *model, const lvq_stream *stream)
{
    static const lvq_real gaps[LVQ_PARTS] = {-((lvq_real)5 * LVQ_ONE_DB),
                                             (lvq_real)12 * LVQ_ONE_DB, (lvq_real)4 * LVQ_ONE_DB};
    const lvq_real *expected = lvq_reals(model, model->test_distances);
    const lvq_wide scale = (expected[0] > expected[2]) ? expected[0] : expected[2];
    bool right = lvq_is_close(lvq_nearest_place(gaps, 1u), lvq_quantity_of(model)->test_place,
                              lvq_one_over(8u));
    for (uint32_t i = 0u; right && (i < 3u); i++) {
        const lvq_wide square = lvq_distance_at(stream->memory.projection, model->rows,
                                                (lvq_real)i * lvq_one_over(2u));
        right = lvq_is_close(lvq_product_root(square), expected[i], scale);
    }
    return right;
}

/* An open end of an interval counts as the end of the trained range. */
static LVQ_NEVER_INLINE lvq_real lvq_clamp_trained(const lvq_quantity *quantity, lvq_real value)
{
    const lvq_real raised = (value < quantity->lowest) ? quantity->lowest : value;
    return (raised > quantity->highest) ? quantity->highest : raised;
}

static LVQ_NEVER_INLINE bool lvq_is_same_value(const lvq_quantity *quantity, lvq_real value,
                                               lvq_real expected)
{
    return lvq_is_close(lvq_clamp_trained(quantity, value), lvq_clamp_trained(quantity, expected),
                        quantity->span);
}

/* The value of a drive of two windows, at the places 1/2 and 3/8, and the odds of the likeliest
 * stretch for a reading just below the first limit. */
static LVQ_RARELY bool lvq_reading_is_right(const lvq_model *model, lvq_stream *stream)
{
    const lvq_real *limits = lvq_reals(model, model->limits);
    const lvq_quantity *quantity = lvq_quantity_of(model);
    lvq_evidence evidence;
    lvq_sum places;
    lvq_clear_evidence(&evidence, &places, 1u);
    stream->decision.status = LVQ_ACCEPTED;
    for (uint32_t eighths = 4u; eighths >= 3u; eighths--) {
        stream->place = (lvq_real)eighths * lvq_one_over(8u);
        lvq_add_window(model, stream, &evidence, LVQ_ZERO);
    }
    lvq_verdict verdict = lvq_no_verdict();
    lvq_value_verdict(model, &evidence, true, &verdict);
    bool right = lvq_is_same_value(quantity, verdict.value, quantity->test_value) &&
                 lvq_is_same_value(quantity, verdict.low, quantity->test_low) &&
                 lvq_is_same_value(quantity, verdict.high, quantity->test_high);
    if (right && (model->classes > 0u)) {
        const lvq_reading reading = {limits[0] - lvq_one_over(64u), lvq_one_over(16u)};
        const lvq_ranking ranking = lvq_rank_stretches(model, &reading);
        right = lvq_is_close(lvq_log_odds(quantity, ranking.least), quantity->test_log_odds,
                             LVQ_ONE_DB);
    }
    return right;
}

/* Give a fresh gate two windows, the second at another speed and 1 dB louder. Their residuals are
 * saws of three and of five bands. The drive's own gate is set aside meanwhile. */
static LVQ_INLINE_IF_SIZED LVQ_SMALL bool lvq_gate_is_right(const lvq_model *model,
                                                            lvq_stream *stream)
{
    const lvq_settings *settings = lvq_settings_of(model);
    lvq_decision *decision = &stream->decision;
    const lvq_recent recent = stream->recent;
    lvq_real *const recent_mean = stream->memory.recent;
    stream->memory.recent = stream->memory.levels;
    lvq_open_gate(model, stream);
    lvq_blank_decision(stream, LVQ_ACCEPTED);
    decision->nearest = (int32_t)model->test_class;
    decision->level_db = settings->test_gate_level_db;
    decision->speed = settings->test_first_speed;
    for (uint32_t period = 3u; period <= 5u; period += 2u) {
        for (uint32_t band = 0u; band < model->bands; band++) {
            const uint32_t tooth = band % period;
            stream->memory.means[band] = ((lvq_real)tooth - (lvq_real)2) * LVQ_ONE_DB;
        }
        lvq_measure_novelty(model, stream, false);
        decision->level_db += LVQ_ONE_DB;
        decision->speed = settings->test_second_speed;
    }
    if (model->remembers != 0u) {
        stream->recent = recent;
    }
    stream->memory.recent = recent_mean;
    const lvq_wide scale = (lvq_wide)settings->test_novelty + settings->test_recent_novelty;
    return lvq_is_close(decision->novelty, settings->test_novelty, scale) &&
           lvq_is_close(decision->recent_novelty, settings->test_recent_novelty, scale) &&
           lvq_is_close(decision->loudness_db, settings->test_loudness_db, LVQ_TEST_SCALE_DB);
}

/* Run the known answers through a stream, which loses only the audio of its open window. */
static LVQ_INLINE_IF_SIZED LVQ_SMALL bool lvq_answers_are_right(const lvq_model *model,
                                                                lvq_stream *stream)
{
    const lvq_speed speed = stream->speed;
    const uint32_t speed_lasts = stream->speed_lasts;
    stream->testing = true;
    lvq_restart_audio(model, stream);
    bool right = lvq_level_is_right(model, stream);
    if (lvq_is_classifier(model)) {
        right = right && lvq_distances_are_right(model, stream);
        right = right && lvq_reliability_is_right(model, stream);
    } else {
        right = right && lvq_estimate_is_right(model, stream);
        right = right && lvq_reading_is_right(model, stream);
    }
    right = right && lvq_gate_is_right(model, stream);
    stream->testing = false;
    stream->speed = speed;
    stream->speed_lasts = speed_lasts;
    lvq_restart_audio(model, stream);
    return right;
}

/* Test the model that a stream uses, at power-on or between two pushes. The verdict stays.
 *
 * The open window keeps its length and ends as a dropout. If it began afresh, frequent tests would
 * let no window end, and an old verdict would stand for ever. */
static inline lvq_test_result lvq_self_test(const lvq_model *model, lvq_stream *stream)
{
    lvq_test_result result = LVQ_TEST_BAD_CHECKSUM;
    if (!stream->overwritten && lvq_is_intact(model)) {
        result = LVQ_TEST_NOT_STARTED;
        if (stream->started) {
            const uint32_t frames = stream->window.frames;
            result = lvq_answers_are_right(model, stream) ? LVQ_TEST_PASSED : LVQ_TEST_BAD_ANSWER;
            stream->window.frames = frames;
            stream->window.faults[LVQ_DROPOUT] = frames;
        }
    }
    return result;
}

#endif
