/* The lvqstream runtime: audio and speed in, decisions and a verdict out.
 *
 * Include a model's header and not this one. It offers each call below under the model's name:
 * tyre_push_i16(&state, ...) is lvq_push_i16(&tyre_model, &state.stream, ...). The compiler then
 * knows the model's sizes, and drops the code of the variants that it does not use.
 *
 * Streams share nothing that changes, so each may run in its own task, one call at a time.
 *
 * Every push takes `speed`, in the model's unit. It applies to the whole block and holds for 3 s
 * after it. NULL keeps the last speed until that expires, and not-a-number says it is unknown.
 * A model that was trained without speeds ignores it, so give NULL.
 * Every push returns the number of windows that it completed; the last is in stream->decision. */
#ifndef LVQ_H
#define LVQ_H

#include "lvq_frames.h"
#include "lvq_verdict.h"

#define LVQ_LEVEL_LIMIT ((lvq_real)256 * LVQ_ONE_DB)

/* Start a new drive: forget the audio, the speed and the verdict. */
static LVQ_NEVER_INLINE void lvq_reset(const lvq_model *model, lvq_stream *stream)
{
    stream->running = stream->rate_fits;
    stream->windows = 0u;
    lvq_blank_decision(stream, LVQ_SILENT);
    if (stream->running) {
        stream->speed.value = LVQ_ZERO;
        stream->speed.known = false;
        stream->speed_lasts = 0u;
        lvq_open_hop(stream);
        stream->arriving.speed = stream->speed;
        stream->before = stream->arriving;
        stream->has_history = false;
        stream->window_frames = model->settings->window_frames;
        lvq_open_window(model, stream);
        lvq_open_gate(model, stream);
        lvq_open_evidence(model, stream);
    }
}

/* For a model's init function. A stream that refused the rate ignores all that it is given. */
static inline bool lvq_start(const lvq_model *model, lvq_stream *stream, uint32_t sample_rate_hz)
{
    stream->rate_fits = sample_rate_hz == model->settings->sample_rate_hz;
    stream->memory.arriving = &stream->memory.frame[model->settings->frame / 2u];
    stream->handler = NULL;
    stream->context = NULL;
    lvq_reset(model, stream);
    return stream->running;
}

/* Have `handler` called with every decision, from within the push that completes it. It may read
 * the stream and its verdict, but must not push to it, reset it or finish it. */
static inline void lvq_on_decision(lvq_stream *stream, lvq_handler handler, void *context)
{
    stream->handler = handler;
    stream->context = context;
}

/* A speed that arrives on its own, between two blocks. It holds for 3 s. */
static inline void lvq_report_speed(const lvq_model *model, lvq_stream *stream, lvq_real speed)
{
    if (stream->running) {
        lvq_hold_speed(model, stream, speed);
    }
}

static inline uint32_t lvq_push_i16(const lvq_model *model, lvq_stream *stream,
                                    const int16_t *samples, size_t count, const lvq_real *speed)
{
    const lvq_block block = {samples, NULL, 0u, count};
    return lvq_push_block(model, stream, &block, speed);
}

/* Samples in the low 24 bits of each word. The top byte is ignored. */
static inline uint32_t lvq_push_i24(const lvq_model *model, lvq_stream *stream,
                                    const int32_t *samples, size_t count, const lvq_real *speed)
{
    const lvq_block block = {NULL, samples, 8u, count};
    return lvq_push_block(model, stream, &block, speed);
}

/* Samples with full scale at 2^31, which includes 24 bits at the top of each word. */
static inline uint32_t lvq_push_i32(const lvq_model *model, lvq_stream *stream,
                                    const int32_t *samples, size_t count, const lvq_real *speed)
{
    const lvq_block block = {NULL, samples, 0u, count};
    return lvq_push_block(model, stream, &block, speed);
}

/* Say that `count` samples were lost here; give 1 if the number is unknown. */
static inline uint32_t lvq_push_lost(const lvq_model *model, lvq_stream *stream, size_t count,
                                     const lvq_real *speed)
{
    const lvq_block block = {NULL, NULL, 0u, count};
    return lvq_push_block(model, stream, &block, speed);
}

/* One frame from a front end of your own, in place of a hop of samples. `levels` holds each band's
 * mean power density in dB re full scale squared per Hz, times LVQ_ONE_DB. `fault` is LVQ_ACCEPTED,
 * LVQ_CLIPPED, LVQ_SILENT or LVQ_DROPOUT. A level beyond 256 dB either way, or not a number, makes
 * the frame a dropout. */
static inline uint32_t lvq_push_levels(const lvq_model *model, lvq_stream *stream,
                                       const lvq_real *levels, lvq_status fault,
                                       const lvq_real *speed)
{
    const uint32_t windows_before = stream->windows;
    if (stream->running) {
        const lvq_settings *settings = model->settings;
        lvq_status status = (fault == LVQ_SILENT) ? LVQ_SILENT : LVQ_DROPOUT;
        if ((levels != NULL) && ((fault == LVQ_ACCEPTED) || (fault == LVQ_CLIPPED))) {
            status = fault;
            for (size_t band = 0u; band < settings->bands; band++) {
                const lvq_real level = levels[band];
                stream->memory.levels[band] = level;
                if (!((level >= -LVQ_LEVEL_LIMIT) && (level <= LVQ_LEVEL_LIMIT))) {
                    status = LVQ_DROPOUT;
                }
            }
        }
        lvq_pass_time(model, stream, settings->frame / 2u, speed);
        lvq_add_frame(model, stream, status, &stream->speed);
    }
    return stream->windows - windows_before;
}

/* End the drive, deciding the open window if it is half full. The verdict can still be read, and
 * pushes are ignored until lvq_reset. */
static inline uint32_t lvq_finish(const lvq_model *model, lvq_stream *stream)
{
    const uint32_t windows_before = stream->windows;
    if (stream->running && ((2u * stream->window.frames) >= stream->window_frames)) {
        lvq_close_window(model, stream);
    }
    stream->running = false;
    return stream->windows - windows_before;
}

/* A class's label in UTF-8, or "" for LVQ_NONE. */
static inline const char *lvq_label(const lvq_model *model, int32_t index)
{
    const bool exists = (index >= 0) && ((uint32_t)index < model->settings->classes);
    return exists ? &model->labels[(size_t)index * model->settings->label_size] : "";
}

/* A status as lvqstream prints it. */
static inline const char *lvq_status_name(lvq_status status)
{
    static const char *const names[LVQ_STATUSES] = {
        "accepted", "ambiguous", "unfamiliar", "speed_out_of_range",
        "no_speed", "clipped",   "silent",     "dropout"};
    return ((uint32_t)status < LVQ_STATUSES) ? names[status] : "";
}

/* A cause as lvqstream prints it. */
static inline const char *lvq_cause_name(lvq_cause cause)
{
    static const char *const names[LVQ_CAUSES] = {"familiar", "unlike", "shifted", "loudness",
                                                  "faint"};
    return ((uint32_t)cause < LVQ_CAUSES) ? names[cause] : "";
}

#endif
