/* Blocks of samples to frames, each with its fault and its speed. */
#ifndef LVQ_FRAMES_H
#define LVQ_FRAMES_H

#include "lvq_block.h"
#include "lvq_decimate.h"
#include "lvq_window.h"

#define LVQ_HOLD_S 3u
/* With full scale at 2^31, where a step of 16 bits is 65536. */
#define LVQ_SILENT_SWING 163840   /* 2.5 steps */
#define LVQ_FULL_SCALE 2147385344 /* 32766.5 steps */

/* A reading holds at the next sample and for 3 s after it. */
static LVQ_NEVER_INLINE void lvq_hold_speed(const lvq_model *model, lvq_stream *stream,
                                            lvq_real speed)
{
    stream->speed.known = lvq_is_number(speed);
    stream->speed.value = lvq_clamp(speed, -LVQ_SPEED_MAX, LVQ_SPEED_MAX);
    stream->speed_lasts = (LVQ_HOLD_S * model->sample_rate_hz) + 1u;
}

/* Let samples go by, leaving stream->speed as it stood at the last of them. With `held`, the
 * latest reading was given for all of them. */
static inline void lvq_pass_time(const lvq_model *model, lvq_stream *stream, uint32_t samples,
                                 bool held)
{
    if (model->uses_speed == 0u) {
        stream->speed.value = lvq_settings_of(model)->basis_low;
        stream->speed.known = true;
    } else if (held) {
        stream->speed_lasts = LVQ_HOLD_S * model->sample_rate_hz;
    } else if (samples <= stream->speed_lasts) {
        stream->speed_lasts -= samples;
    } else {
        stream->speed.known = false;
    }
}

static LVQ_NEVER_INLINE void lvq_open_hop(lvq_stream *stream, lvq_hop *hop)
{
    stream->filled = 0u;
    hop->peak_bits = 0u;
    hop->low = LVQ_ZERO;
    hop->high = LVQ_ZERO;
    hop->clipped = 0u;
    hop->lost = false;
    hop->loud = false;
}

static inline bool lvq_is_still(lvq_real low, lvq_real high)
{
    return ((lvq_wide)high - (lvq_wide)low) < (lvq_wide)lvq_from_word(LVQ_SILENT_SWING);
}

static inline void lvq_find_swing(lvq_hop *hop, const lvq_real *samples, size_t count, bool first)
{
    lvq_real low = first ? samples[0] : hop->low;
    lvq_real high = first ? samples[0] : hop->high;
    for (size_t i = 0u; (i < count) && lvq_is_still(low, high); i++) {
        low = (samples[i] < low) ? samples[i] : low;
        high = (samples[i] > high) ? samples[i] : high;
    }
    hop->low = low;
    hop->high = high;
}

static inline uint32_t lvq_count_clipped(const lvq_real *samples, size_t count)
{
    const lvq_real limit = lvq_from_word(LVQ_FULL_SCALE);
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

/* Where a chunk's samples are gathered. */
static LVQ_ALWAYS_INLINE lvq_real *lvq_gathered(const lvq_model *model, const lvq_memory *memory)
{
    return lvq_decimates(model) ? &memory->lines[lvq_history(model, model->frame)]
                                : memory->arriving;
}

/* Faults are judged on the original samples. The filter starts afresh after a hop with lost ones,
 * so that they spoil no further frame. */
static inline void lvq_close_chunk(const lvq_model *model, lvq_stream *stream)
{
    lvq_memory *memory = &stream->memory;
    lvq_hop *hop = &stream->arriving;
    const lvq_real *samples = lvq_gathered(model, memory);
    const uint32_t chunk = lvq_chunk(model);
    const uint32_t before = lvq_decimates(model) ? (stream->filled - chunk) : 0u;
    lvq_find_swing(hop, samples, chunk, before == 0u);
    if (hop->loud) {
        hop->clipped += lvq_count_clipped(samples, chunk);
    }
    if (lvq_has_envelope(model)) {
        lvq_rectify(model, stream, samples, before, !stream->has_history || stream->before.lost);
    }
    if (lvq_decimates(model)) {
        const bool restart = (before == 0u) && (!stream->has_history || stream->before.lost);
        const uint32_t made = (before * model->fft_size) / model->frame;
        lvq_decimate(model, memory->lines, restart, &memory->arriving[made]);
    }
}

/* A hop makes a frame with the one before, and the frame takes the speed at their border. */
static inline void lvq_close_hop(const lvq_model *model, lvq_stream *stream)
{
    lvq_memory *memory = &stream->memory;
    const size_t hop = model->fft_size / 2u;
    const lvq_real *samples = memory->arriving;
    lvq_hop *newer = &stream->arriving;
    const lvq_hop *older = &stream->before;
    const lvq_speed speed = older->speed;
    const bool has_frame = stream->has_history;
    if (!newer->lost) {
        newer->peak_bits = lvq_peak_bits(samples, hop);
    }
    const lvq_status fault = lvq_frame_fault(older, newer, model->frame);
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
    lvq_open_hop(stream, newer);
    if (has_frame) {
        lvq_add_frame(model, stream, fault, &speed);
    }
}

static inline uint32_t lvq_push_block(const lvq_model *model, lvq_stream *stream,
                                      const lvq_block *block, const lvq_real *speed)
{
    uint32_t windows = 0u;
    if (stream->running) {
        const uint32_t hop = model->frame / 2u;
        const uint32_t chunk = lvq_chunk(model);
        const uint32_t windows_before = stream->windows;
        size_t done = block->first;
        if (speed != NULL) {
            lvq_hold_speed(model, stream, *speed);
        }
        while (done < block->count) {
            const size_t left = block->count - done;
            const uint32_t at = stream->filled & (chunk - 1u);
            const uint32_t space = chunk - at;
            const uint32_t count = (left < space) ? (uint32_t)left : space;
            lvq_real *to = &lvq_gathered(model, &stream->memory)[at];
            if (block->read == NULL) {
                stream->arriving.lost = true;
            } else {
                const bool loud = block->read(block, done, count, to);
                stream->arriving.loud = stream->arriving.loud || loud;
            }
            lvq_pass_time(model, stream, count, speed != NULL);
            done += count;
            stream->filled += count;
            if ((count == space) && !stream->arriving.lost) {
                lvq_close_chunk(model, stream);
            }
            if (stream->filled == hop) {
                lvq_close_hop(model, stream);
            }
        }
        windows = stream->windows - windows_before;
    }
    return windows;
}

#endif
