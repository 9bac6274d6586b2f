/* Blocks of samples to frames, each with its fault and its speed. */
#ifndef LVQ_FRAMES_H
#define LVQ_FRAMES_H

#include "lvq_window.h"

#define LVQ_HOLD_S 3u
/* Samples are compared with full scale at 2^31, where a step of 16 bits is 65536. */
#define LVQ_SILENT_SWING 163840u  /* 2.5 steps */
#define LVQ_FULL_SCALE 2147385344 /* 32766.5 steps */

/* A block of the caller's. With neither array, its samples were lost. */
typedef struct {
    const int16_t *shorts;
    const int32_t *words;
    uint32_t spare_bits; /* unused at the top of each word */
    size_t count;
} lvq_block;

/* A reading holds at the next sample and for 3 s after it. */
static inline void lvq_hold_speed(lvq_stream *stream, lvq_real speed)
{
    const lvq_real capped = (speed > LVQ_SPEED_MAX) ? LVQ_SPEED_MAX : speed;
    stream->speed.known = lvq_is_number(speed);
    stream->speed.value = (capped < -LVQ_SPEED_MAX) ? -LVQ_SPEED_MAX : capped;
    stream->speed_lasts = (LVQ_HOLD_S * stream->model->settings->sample_rate_hz) + 1u;
}

/* Let samples go by, leaving stream->speed as it stood at the last of them. */
static inline void lvq_pass_time(lvq_stream *stream, uint32_t samples, const lvq_real *speed)
{
    if (speed != NULL) {
        lvq_hold_speed(stream, *speed);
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
    stream->arriving.low = INT32_MAX;
    stream->arriving.high = INT32_MIN;
    stream->arriving.clipped = 0u;
    stream->arriving.lost = false;
}

static inline lvq_real lvq_note_sample(int32_t sample, int32_t *low, int32_t *high)
{
    *low = (sample < *low) ? sample : *low;
    *high = (sample > *high) ? sample : *high;
    return (lvq_real)sample;
}

static inline void lvq_take_samples(lvq_hop *hop, lvq_real *room, const lvq_block *block,
                                    size_t first, size_t count)
{
    int32_t low = hop->low;
    int32_t high = hop->high;
    if (block->shorts != NULL) {
        const int16_t *shorts = &block->shorts[first];
        for (size_t i = 0u; i < count; i++) {
            room[i] = lvq_note_sample((int32_t)shorts[i] * 65536, &low, &high);
        }
    } else if (block->words != NULL) {
        const int32_t *words = &block->words[first];
        const uint32_t spare_bits = block->spare_bits;
        for (size_t i = 0u; i < count; i++) {
            const uint32_t aligned = (uint32_t)words[i] << spare_bits;
            room[i] = lvq_note_sample((int32_t)aligned, &low, &high);
        }
    } else {
        hop->lost = true;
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

static inline lvq_status lvq_frame_fault(const lvq_stream *stream, int32_t low, int32_t high)
{
    const uint32_t clipped = stream->before.clipped + stream->arriving.clipped;
    lvq_status fault;
    if (stream->before.lost || stream->arriving.lost) {
        fault = LVQ_DROPOUT;
    } else if (((uint32_t)high - (uint32_t)low) < LVQ_SILENT_SWING) {
        fault = LVQ_SILENT;
    } else if ((1000u * clipped) > stream->model->settings->frame) {
        fault = LVQ_CLIPPED;
    } else {
        fault = LVQ_ACCEPTED;
    }
    return fault;
}

/* A hop makes a frame with the one before, and the frame takes the speed at their border. */
static inline void lvq_close_hop(lvq_stream *stream)
{
    const lvq_memory *memory = &stream->memory;
    const size_t hop = stream->filled;
    const lvq_real *samples = &memory->frame[hop];
    lvq_hop *newer = &stream->arriving;
    const lvq_hop *older = &stream->before;
    const int32_t low = (older->low < newer->low) ? older->low : newer->low;
    const int32_t high = (older->high > newer->high) ? older->high : newer->high;
    const lvq_speed speed = older->speed;
    const bool whole = stream->has_history;
    if (!newer->lost && ((newer->high > LVQ_FULL_SCALE) || (newer->low < -LVQ_FULL_SCALE))) {
        newer->clipped = lvq_count_clipped(samples, hop);
    }
    const lvq_status fault = lvq_frame_fault(stream, low, high);
    if (whole && lvq_is_heard(fault, &speed)) {
        lvq_spectrum(stream->model, memory, low, high);
    } else {
        for (size_t i = 0u; (i < hop) && !newer->lost; i++) {
            memory->history[i] = samples[i];
        }
    }
    newer->speed = stream->speed;
    stream->before = *newer;
    stream->has_history = true;
    lvq_open_hop(stream);
    if (whole) {
        lvq_add_frame(stream, fault, &speed);
    }
}

static inline uint32_t lvq_push_block(lvq_stream *stream, const lvq_block *block,
                                      const lvq_real *speed)
{
    uint32_t windows = 0u;
    if (stream->running) {
        const uint32_t hop = stream->model->settings->frame / 2u;
        const uint32_t windows_before = stream->windows;
        size_t done = 0u;
        if (speed != NULL) {
            lvq_hold_speed(stream, *speed);
        }
        while (done < block->count) {
            const size_t left = block->count - done;
            const uint32_t room = hop - stream->filled;
            const uint32_t count = (left < room) ? (uint32_t)left : room;
            lvq_take_samples(&stream->arriving, &stream->memory.frame[hop + stream->filled], block,
                             done, count);
            lvq_pass_time(stream, count, speed);
            done += count;
            stream->filled += count;
            if (stream->filled == hop) {
                lvq_close_hop(stream);
            }
        }
        windows = stream->windows - windows_before;
    }
    return windows;
}

#endif
