/* Blocks of samples to frames, each with its fault and its speed. */
#ifndef LVQ_FRAMES_H
#define LVQ_FRAMES_H

#include "lvq_window.h"

#define LVQ_HOLD_S 3u
/* Samples are compared with full scale at 2^31, where a step of 16 bits is 65536. */
#define LVQ_SILENT_SWING 163840   /* 2.5 steps */
#define LVQ_FULL_SCALE 2147385344 /* 32766.5 steps */

/* A block of the caller's. With neither array, its samples were lost. */
typedef struct {
    const int16_t *shorts;
    const int32_t *words;
    uint32_t spare_bits; /* unused at the top of each word */
    size_t count;
} lvq_block;

/* A reading holds at the next sample and for 3 s after it. */
static LVQ_NEVER_INLINE void lvq_hold_speed(const lvq_model *model, lvq_stream *stream,
                                            lvq_real speed)
{
    const lvq_real capped = (speed > LVQ_SPEED_MAX) ? LVQ_SPEED_MAX : speed;
    stream->speed.known = lvq_is_number(speed);
    stream->speed.value = (capped < -LVQ_SPEED_MAX) ? -LVQ_SPEED_MAX : capped;
    stream->speed_lasts = (LVQ_HOLD_S * model->settings->sample_rate_hz) + 1u;
}

/* Let samples go by, leaving stream->speed as it stood at the last of them. */
static inline void lvq_pass_time(const lvq_model *model, lvq_stream *stream, uint32_t samples,
                                 const lvq_real *speed)
{
    if (model->settings->uses_speed == 0u) {
        stream->speed.value = model->settings->basis_low;
        stream->speed.known = true;
    } else if (speed != NULL) {
        lvq_hold_speed(model, stream, *speed);
        stream->speed_lasts--;
    } else if (samples <= stream->speed_lasts) {
        stream->speed_lasts -= samples;
    } else {
        stream->speed.known = false;
    }
}

static inline void lvq_open_hop(lvq_stream *stream)
{
    stream->filled = 0u;
    stream->arriving.peak_bits = 0u;
    stream->arriving.low = LVQ_ZERO;
    stream->arriving.high = LVQ_ZERO;
    stream->arriving.clipped = 0u;
    stream->arriving.lost = false;
}

/* Convert a sample, and OR its size into `peak_bits`, at half the cost of a minimum and a maximum.
 * Adding two 16-bit steps sets the top bit near full scale, so only such hops can be clipped. */
static LVQ_ALWAYS_INLINE lvq_real lvq_note_sample(uint32_t sample, uint32_t *peak_bits)
{
    const uint32_t size = sample ^ (0u - (sample >> 31u));
    const int32_t value = (int32_t)sample;
    *peak_bits |= size + 0x20000u;
    return (lvq_real)value;
}

/* `count` is at least 1. 16-bit samples are taken in pairs, after the first if the count is odd. */
static inline void lvq_take_samples(lvq_hop *hop, lvq_real *out, const lvq_block *block,
                                    size_t first, size_t count)
{
    uint32_t peak_bits = hop->peak_bits;
    if (block->shorts != NULL) {
        const int16_t *shorts = &block->shorts[first];
        const size_t odd = count % 2u;
        out[0] = lvq_note_sample((uint32_t)shorts[0] << 16u, &peak_bits);
        for (size_t left = count - odd; left > 0u; left -= 2u) {
            const size_t i = count - left;
            out[i] = lvq_note_sample((uint32_t)shorts[i] << 16u, &peak_bits);
            out[i + 1u] = lvq_note_sample((uint32_t)shorts[i + 1u] << 16u, &peak_bits);
        }
    } else if (block->words != NULL) {
        const int32_t *words = &block->words[first];
        const uint32_t spare_bits = block->spare_bits;
        for (size_t i = 0u; i < count; i++) {
            out[i] = lvq_note_sample((uint32_t)words[i] << spare_bits, &peak_bits);
        }
    } else {
        hop->lost = true;
    }
    hop->peak_bits = peak_bits;
}

static inline bool lvq_is_still(lvq_real low, lvq_real high)
{
    return ((lvq_wide)high - (lvq_wide)low) < (lvq_wide)LVQ_SILENT_SWING;
}

static inline void lvq_find_swing(lvq_hop *hop, const lvq_real *samples, size_t count)
{
    lvq_real low = samples[0];
    lvq_real high = low;
    for (size_t i = 1u; (i < count) && lvq_is_still(low, high); i++) {
        low = (samples[i] < low) ? samples[i] : low;
        high = (samples[i] > high) ? samples[i] : high;
    }
    hop->low = low;
    hop->high = high;
}

static inline uint32_t lvq_count_clipped(const lvq_real *samples, size_t count)
{
    const lvq_real limit = (lvq_real)LVQ_FULL_SCALE;
    uint32_t clipped = 0u;
    for (size_t i = 0u; i < count; i++) {
        if ((samples[i] > limit) || (samples[i] < -limit)) {
            clipped++;
        }
    }
    return clipped;
}

static inline lvq_status lvq_frame_fault(const lvq_hop *older, const lvq_hop *newer, uint32_t frame)
{
    const lvq_real low = (older->low < newer->low) ? older->low : newer->low;
    const lvq_real high = (older->high > newer->high) ? older->high : newer->high;
    lvq_status fault;
    if (older->lost || newer->lost) {
        fault = LVQ_DROPOUT;
    } else if (lvq_is_still(low, high)) {
        fault = LVQ_SILENT;
    } else if ((1000u * (older->clipped + newer->clipped)) > frame) {
        fault = LVQ_CLIPPED;
    } else {
        fault = LVQ_ACCEPTED;
    }
    return fault;
}

/* A hop makes a frame with the one before, and the frame takes the speed at their border. */
static inline void lvq_close_hop(const lvq_model *model, lvq_stream *stream)
{
    lvq_memory *memory = &stream->memory;
    const size_t hop = model->settings->frame / 2u;
    const lvq_real *samples = memory->arriving;
    lvq_hop *newer = &stream->arriving;
    const lvq_hop *older = &stream->before;
    const lvq_speed speed = older->speed;
    const bool has_frame = stream->has_history;
    if (!newer->lost) {
        lvq_find_swing(newer, samples, hop);
        newer->clipped = (newer->peak_bits >= 0x80000000u) ? lvq_count_clipped(samples, hop) : 0u;
    }
    const lvq_status fault = lvq_frame_fault(older, newer, model->settings->frame);
    if (has_frame && lvq_can_compare(fault, &speed)) {
        lvq_spectrum(model, memory, older->peak_bits | newer->peak_bits);
    } else {
        for (size_t i = 0u; (i < hop) && !newer->lost; i++) {
            memory->history[i] = samples[i];
        }
    }
    newer->speed = stream->speed;
    stream->before = *newer;
    stream->has_history = true;
    lvq_open_hop(stream);
    if (has_frame) {
        lvq_add_frame(model, stream, fault, &speed);
    }
}

static inline uint32_t lvq_push_block(const lvq_model *model, lvq_stream *stream,
                                      const lvq_block *block, const lvq_real *speed)
{
    uint32_t windows = 0u;
    if (stream->running) {
        const uint32_t hop = model->settings->frame / 2u;
        const uint32_t windows_before = stream->windows;
        size_t done = 0u;
        if (speed != NULL) {
            lvq_hold_speed(model, stream, *speed);
        }
        while (done < block->count) {
            const size_t left = block->count - done;
            const uint32_t space = hop - stream->filled;
            const uint32_t count = (left < space) ? (uint32_t)left : space;
            lvq_real *to = &stream->memory.arriving[stream->filled];
            lvq_take_samples(&stream->arriving, to, block, done, count);
            lvq_pass_time(model, stream, count, speed);
            done += count;
            stream->filled += count;
            if (stream->filled == hop) {
                lvq_close_hop(model, stream);
            }
        }
        windows = stream->windows - windows_before;
    }
    return windows;
}

#endif
