/* The power-on test: a checksum over the model as it lies in memory, and known answers. */
#ifndef LVQ_SELF_TEST_H
#define LVQ_SELF_TEST_H

#include "lvq.h"

typedef enum {
    LVQ_TEST_PASSED,
    LVQ_TEST_NOT_STARTED,  /* the init function refused the sample rate */
    LVQ_TEST_BAD_CHECKSUM, /* the model's data is not what was exported */
    LVQ_TEST_BAD_ANSWER    /* the data is, but this build computes something else from it */
} lvq_test_result;

/* CRC-32 as in zlib, taking a value's low byte first so that byte order does not matter. */
static inline uint32_t lvq_crc(uint32_t before, uint64_t value, size_t bytes)
{
    uint32_t crc = before;
    uint64_t rest = value;
    for (size_t bit = 0u; bit < (8u * bytes); bit++) {
        crc = (crc >> 1u) ^ (((crc ^ (uint32_t)rest) & 1u) * 0xEDB88320u);
        rest >>= 1u;
    }
    return crc;
}

static inline uint32_t lvq_crc_reals(uint32_t before, const lvq_real *values, size_t count)
{
    uint32_t crc = before;
    for (size_t i = 0u; i < count; i++) {
        crc = lvq_crc(crc, lvq_bits(values[i]), sizeof(lvq_real));
    }
    return crc;
}

static inline uint32_t lvq_crc_wides(uint32_t before, const lvq_wide *values, size_t count)
{
    uint32_t crc = before;
    for (size_t i = 0u; i < count; i++) {
        crc = lvq_crc(crc, lvq_bits(values[i]), sizeof(lvq_wide));
    }
    return crc;
}

/* Field by field, since padding differs between targets. */
static inline uint32_t lvq_crc_settings(uint32_t before, const lvq_settings *s)
{
    const uint32_t counts[12] = {s->sample_rate_hz, s->frame,   s->window_frames, s->bands,
                                 s->calibrated,     s->classes, s->terms,         s->layers,
                                 s->metric_terms,   s->rows,    s->diagonal,      s->measure};
    const lvq_real reals[8] = {s->lowest_speed, s->highest_speed,     s->basis_low,
                               s->basis_high,   s->reliability_scale, s->residual_limit_db,
                               s->test_speed,   s->test_reliability};
    const lvq_wide wides[3] = {s->power_floor, s->prior_windows, s->memory_windows};
    uint32_t crc = before;
    for (size_t i = 0u; i < 12u; i++) {
        crc = lvq_crc(crc, counts[i], sizeof(uint32_t));
    }
    return lvq_crc_wides(lvq_crc_reals(crc, reals, 8u), wides, 3u);
}

/* Over every setting, table and label. It equals model->checksum while these are intact. */
static inline uint32_t lvq_checksum(const lvq_model *exported)
{
    /* Through a volatile pointer, or a compiler could work the answer out while building. */
    const lvq_model *const volatile hidden = exported;
    const lvq_model *model = hidden;
    const lvq_reals *reals[10] = {&model->cosines,    &model->twiddles,      &model->offsets_db,
                                  &model->centre_db,  &model->network,       &model->prototypes_db,
                                  &model->omega,      &model->projected,     &model->thresholds,
                                  &model->test_distances};
    const lvq_indices *indices[4] = {&model->places, &model->edges, &model->units, &model->owners};
    const size_t classes = model->thresholds.count;
    uint32_t crc = lvq_crc_settings(0xFFFFFFFFu, model->settings);
    for (size_t table = 0u; table < 10u; table++) {
        crc = lvq_crc_reals(crc, reals[table]->at, reals[table]->count);
    }
    for (size_t table = 0u; table < 4u; table++) {
        for (size_t i = 0u; i < indices[table]->count; i++) {
            crc = lvq_crc(crc, indices[table]->at[i], sizeof(uint16_t));
        }
    }
    crc = lvq_crc_wides(crc, model->verdict_thresholds, classes);
    for (size_t i = 0u; i < (classes * model->label_size); i++) {
        crc = lvq_crc(crc, (uint8_t)model->labels[i], 1u);
    }
    return ~crc;
}

/* Within a thousandth of `scale`, which allows for fused multiply-adds. */
static inline bool lvq_is_close(lvq_wide value, lvq_wide expected, lvq_wide scale)
{
    const lvq_wide tolerance = lvq_mean(scale, 1000u);
    return (value >= (expected - tolerance)) && (value <= (expected + tolerance));
}

/* Run two frames of pseudo-random noise, as one window, from samples to reliability. */
static inline bool lvq_gives_known_answers(lvq_stream *stream)
{
    const lvq_model *model = stream->model;
    const lvq_settings *settings = model->settings;
    uint32_t noise = 1u;
    stream->window_frames = 2u;
    for (uint32_t i = 0u; i < (3u * (settings->frame / 2u)); i++) {
        noise = (noise * 1664525u) + 1013904223u;
        const uint32_t top = noise >> 18u;
        const int16_t sample = (int16_t)((int32_t)top - 8192);
        (void)lvq_push_i16(stream, &sample, 1u, &settings->test_speed);
    }
    bool right = (stream->decision.nearest != LVQ_NONE) &&
                 lvq_is_close(stream->decision.reliability, settings->test_reliability, LVQ_ONE);
    for (size_t k = 0u; right && (k < settings->classes); k++) {
        const lvq_real expected = model->test_distances.at[k];
        right = lvq_is_close(lvq_root(stream->memory.distances[k]), expected, expected);
    }
    return right;
}

/* Test a stream's model, and leave the stream at the start of a drive. */
static inline lvq_test_result lvq_self_test(lvq_stream *stream)
{
    const lvq_model *model = stream->model;
    lvq_test_result result = LVQ_TEST_NOT_STARTED;
    if (model != NULL) {
        result = LVQ_TEST_BAD_CHECKSUM;
        if (lvq_checksum(model) == model->checksum) {
            const lvq_handler handler = stream->handler;
            stream->handler = NULL;
            lvq_reset(stream);
            result = lvq_gives_known_answers(stream) ? LVQ_TEST_PASSED : LVQ_TEST_BAD_ANSWER;
            lvq_reset(stream);
            stream->handler = handler;
        }
    }
    return result;
}

#endif
