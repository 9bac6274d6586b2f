/* The lvqstream runtime: audio and speed in, decisions and a verdict out.
 *
 * Include a model's header and not this one. It offers each call below under the model's name:
 * tyre_push_i16(&state, ...) is lvq_push_i16(model, &state.stream, ...). One source file holds the
 * model and these calls, and there the compiler knows the model's sizes.
 *
 * Streams share nothing that changes, so each may run in its own task, one call at a time. Only
 * lvq_report_speed may interrupt another call.
 *
 * Every push takes `speed`, in the model's unit. It applies to the whole block and holds for 3 s
 * after it. NULL keeps the last speed until that expires, and not-a-number says it is unknown.
 * A model that was trained without speeds ignores it, so give NULL.
 * Every push returns the number of windows that it completed; the last is in stream->decision. */
#ifndef LVQ_H
#define LVQ_H

#include "lvq_frames.h"

#define LVQ_RATE_PARTS 500u /* the sample clock may be off by one part in this many: 0.2% */

/* Forget the audio of the open window. The speed, the gate's memory and the evidence stay. */
static LVQ_RARELY void lvq_restart_audio(const lvq_model *model, lvq_stream *stream)
{
    stream->running = stream->started;
    lvq_blank_decision(stream, LVQ_SILENT);
    lvq_open_hop(stream, &stream->arriving);
    lvq_open_hop(stream, &stream->before);
    stream->before.speed = stream->speed;
    stream->has_history = false;
    stream->skip = stream->staggered ? stream->turn : 0u;
    stream->window_frames = model->window_frames;
    if (stream->running) {
        lvq_open_window(model, stream);
    }
}

/* Go on with the reference that was taken, or none, in place of whatever heard the last seconds. */
static LVQ_RARELY void lvq_start_afresh(const lvq_model *model, lvq_stream *stream)
{
    const bool running = stream->running;
    lvq_apply_reference(model, stream->reference);
    lvq_restart_audio(model, stream);
    stream->running = running;
    lvq_open_gate(model, stream);
    lvq_open_present(model, stream);
}

/* Start a new drive: forget the audio, the speed and the verdict. A reference that was taken stays,
 * and one that is being taken is cancelled. */
static LVQ_SHARED void lvq_reset(const lvq_model *model, lvq_stream *stream)
{
    stream->windows = 0u;
    stream->speed.value = LVQ_ZERO;
    stream->speed.known = false;
    stream->speed_lasts = 0u;
    stream->reports_taken = stream->reports;
    if (lvq_is_taking(stream)) {
        lvq_apply_reference(model, stream->reference);
    }
    lvq_restart_audio(model, stream);
    if (stream->running) {
        lvq_open_gate(model, stream);
        lvq_open_evidence(model, stream);
    }
}

/* For a model's init function, which has given the stream its room. A stream that refused the rate
 * ignores all that it is given. */
static LVQ_ALWAYS_INLINE bool lvq_start(const lvq_model *model, lvq_stream *stream,
                                        uint32_t sample_rate_hz)
{
    const uint32_t slack = model->sample_rate_hz / LVQ_RATE_PARTS;
    stream->model = model;
    stream->loaded_size = 0u;
    stream->overwritten = false;
    stream->started = lvq_place(model, stream->room, stream->room_words, &stream->memory) &&
                      (sample_rate_hz >= (model->sample_rate_hz - slack)) &&
                      (sample_rate_hz <= (model->sample_rate_hz + slack));
    stream->deciding = NULL;
    stream->handler = NULL;
    stream->context = NULL;
    stream->testing = false;
    stream->staggered = false;
    stream->reports = 0u;
    stream->turn = 0u;
    lvq_reset(model, stream);
    return stream->running;
}

/* Let `wheels` streams that get the same blocks do their FFTs in turn. This one, counted from 0,
 * leaves out its share of the first hop, and keeps that turn through resets, self-tests and loads.
 * No two then work in the same callback, as long as a block holds at most a hop over `wheels`. */
static inline void lvq_stagger(const lvq_model *model, lvq_stream *stream, uint32_t wheel,
                               uint32_t wheels)
{
    if (stream->running && (wheels > 0u)) {
        stream->staggered = true;
        stream->turn = ((model->frame / 2u) / wheels) * (wheel % wheels);
        lvq_restart_audio(model, stream);
    }
}

/* Have `handler` called with every decision, from within the push that completes it. It may read
 * the stream and its verdict, but must make no other call on it. */
static inline void lvq_on_decision(lvq_stream *stream, lvq_handler handler, void *context)
{
    stream->handler = handler;
    stream->context = context;
}

/* A speed that arrives on its own. It holds for 3 s from the start of the next push. This may be
 * called from one interrupt at any moment after init, even on a CPU that stores a word in pieces. */
static inline void lvq_report_speed(lvq_stream *stream, lvq_real speed)
{
    const uint32_t reports = stream->reports;
    stream->reported_speed = speed;
    stream->reports = reports + 1u;
}

/* A sequence lock: a report that interrupts this may tear the speed, which is then read again. */
static inline void lvq_take_report(const lvq_model *model, lvq_stream *stream)
{
    uint32_t reports = stream->reports;
    if (reports != stream->reports_taken) {
        lvq_real speed;
        do {
            stream->reports_taken = reports;
            speed = stream->reported_speed;
            reports = stream->reports;
        } while (reports != stream->reports_taken);
        lvq_hold_speed(model, stream, speed);
    }
}

static LVQ_ALWAYS_INLINE uint32_t lvq_push(const lvq_model *model, lvq_stream *stream,
                                           lvq_block *block, const lvq_real *speed)
{
    const uint32_t skipped = (block->count < stream->skip) ? (uint32_t)block->count : stream->skip;
    block->first = skipped;
    stream->skip -= skipped;
    stream->turn = (stream->turn - (uint32_t)block->count) & ((model->frame / 2u) - 1u);
    lvq_take_report(model, stream);
    return lvq_push_block(model, stream, block, speed);
}

static inline uint32_t lvq_push_i16(const lvq_model *model, lvq_stream *stream,
                                    const int16_t *samples, size_t count, const lvq_real *speed)
{
    lvq_block block = {lvq_read_shorts, samples, NULL, 0u, 1u, 0u, count};
    return lvq_push(model, stream, &block, speed);
}

/* `count` samples that lie `channels` apart, as in a block of I2S or TDM, from the channel that
 * `samples` points at. */
static inline uint32_t lvq_push_interleaved_i16(const lvq_model *model, lvq_stream *stream,
                                                const int16_t *samples, size_t count,
                                                size_t channels, const lvq_real *speed)
{
    lvq_block block = {lvq_read_spaced_shorts, samples, NULL, 0u, channels, 0u, count};
    return lvq_push(model, stream, &block, speed);
}

/* The same for words, as the push_i24 and push_i32 of a model's header. With 24 `bits`, a sample is
 * in the low 24 and the top byte is ignored. With 32, full scale is at 2^31, which includes 24 bits
 * at the top of each word. */
static inline uint32_t lvq_push_words(const lvq_model *model, lvq_stream *stream,
                                      const int32_t *samples, size_t count, size_t channels,
                                      uint32_t bits, const lvq_real *speed)
{
    lvq_block block = {lvq_read_words, NULL, samples, 32u - bits, channels, 0u, count};
    return lvq_push(model, stream, &block, speed);
}

/* Say that `count` samples were lost here; give 1 if the number is unknown. */
static inline uint32_t lvq_push_lost(const lvq_model *model, lvq_stream *stream, size_t count,
                                     const lvq_real *speed)
{
    lvq_block block = {NULL, NULL, NULL, 0u, 1u, 0u, count};
    return lvq_push(model, stream, &block, speed);
}

/* One frame from a front end of your own, in place of a hop of samples. `levels` holds each band's
 * mean power density in dB re full scale squared per Hz, times LVQ_ONE_DB. `fault` is LVQ_ACCEPTED,
 * LVQ_CLIPPED, LVQ_SILENT or LVQ_DROPOUT. A level beyond 256 dB either way, or not a number, makes
 * the frame a dropout. So does a model with an envelope, which needs the samples. */
static inline uint32_t lvq_push_levels(const lvq_model *model, lvq_stream *stream,
                                       const lvq_real *levels, lvq_status fault,
                                       const lvq_real *speed)
{
    const uint32_t windows_before = stream->windows;
    if (stream->running) {
        lvq_status status = (fault == LVQ_SILENT) ? LVQ_SILENT : LVQ_DROPOUT;
        if (lvq_has_envelope(model)) {
            stream->arriving.lost = true;
        }
        if (!lvq_has_envelope(model) && (levels != NULL) &&
            ((fault == LVQ_ACCEPTED) || (fault == LVQ_CLIPPED))) {
            status = fault;
            for (size_t band = 0u; band < model->bands; band++) {
                const lvq_real level = levels[band];
                stream->memory.levels[band] = level;
                if (!((level >= -LVQ_LEVEL_LIMIT) && (level <= LVQ_LEVEL_LIMIT))) {
                    status = LVQ_DROPOUT;
                }
            }
        }
        lvq_take_report(model, stream);
        if (speed != NULL) {
            lvq_hold_speed(model, stream, *speed);
        }
        lvq_pass_time(model, stream, model->frame / 2u, speed != NULL);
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

/* The drive so far. */
static inline lvq_verdict lvq_get_verdict(const lvq_model *model, const lvq_stream *stream)
{
    return lvq_stream_verdict(model, stream, stream->deciding);
}

/* A class's label in UTF-8, or "" for LVQ_NONE. */
static inline const char *lvq_label(const lvq_model *model, int32_t index)
{
    const bool exists = (index >= 0) && ((uint32_t)index < model->classes);
    const char *labels = &((const char *)model)[model->labels];
    return exists ? &labels[(size_t)index * model->label_size] : "";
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
    static const char *const names[LVQ_CAUSES] = {
        "familiar", "unlike", "shifted", "loudness", "faint", "unsteady", "scattered", "learning"};
    return ((uint32_t)cause < LVQ_CAUSES) ? names[cause] : "";
}

#endif
