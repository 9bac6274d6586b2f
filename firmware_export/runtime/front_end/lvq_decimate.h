/* Half-band filters that halve the sample rate until a frame is as short as the FFT.
 *
 * Samples come a chunk at a time. Each halving has a line in memory->lines: the end of its previous
 * input, and then its share of this chunk. The last needs the steep filter, and the short one
 * serves before it. What folds into the bands is at least 66 dB down. */
#ifndef LVQ_DECIMATE_H
#define LVQ_DECIMATE_H

#include "lvq_tables.h"

#define LVQ_CHUNK 128u
#define LVQ_SHORT_HISTORY 10u /* one less than the filter's length */
#define LVQ_STEEP_HISTORY 26u

static LVQ_ALWAYS_INLINE bool lvq_decimates(const lvq_model *model)
{
    return model->fft_size < model->frame;
}

/* How many samples are gathered before anything is done with them. */
static LVQ_ALWAYS_INLINE uint32_t lvq_chunk(const lvq_model *model)
{
    const uint32_t hop = model->frame / 2u;
    return (lvq_decimates(model) && (hop > LVQ_CHUNK)) ? LVQ_CHUNK : hop;
}

/* Of the halving that takes frames of `size`. */
static LVQ_ALWAYS_INLINE uint32_t lvq_history(const lvq_model *model, uint32_t size)
{
    return ((size / 2u) > model->fft_size) ? LVQ_SHORT_HISTORY : LVQ_STEEP_HISTORY;
}

static LVQ_ALWAYS_INLINE uint32_t lvq_line_words(const lvq_model *model)
{
    uint32_t words = 0u;
    uint32_t count = lvq_chunk(model);
    for (uint32_t size = model->frame; size > model->fft_size; size /= 2u) {
        words += lvq_history(model, size) + count;
        count /= 2u;
    }
    return words;
}

/* The taps are equiripple, in 2^-17, and sum to exactly 1 with the middle one of 1/2. */
static LVQ_ALWAYS_INLINE lvq_real lvq_short_filter(const lvq_real *x)
{
    lvq_wide sum = lvq_tap(x[4], x[6], 38978);
    sum += lvq_tap(x[2], x[8], -7340);
    sum += lvq_tap(x[0], x[10], 1130);
    return lvq_filtered(x[5], sum);
}

static LVQ_ALWAYS_INLINE lvq_real lvq_steep_filter(const lvq_real *x)
{
    lvq_wide sum = lvq_tap(x[12], x[14], 41163);
    sum += lvq_tap(x[10], x[16], -12319);
    sum += lvq_tap(x[8], x[18], 5912);
    sum += lvq_tap(x[6], x[20], -2981);
    sum += lvq_tap(x[4], x[22], 1394);
    sum += lvq_tap(x[2], x[24], -564);
    sum += lvq_tap(x[0], x[26], 163);
    return lvq_filtered(x[13], sum);
}

/* Outputs that are made together share most of their loads. A chunk gives at least 8. */
static LVQ_ALWAYS_INLINE void lvq_halve(lvq_real *line, size_t count, lvq_real *out, size_t history)
{
    const lvq_real *x = line;
    lvq_real *y = out;
    for (size_t left = count / 2u; left > 0u; left -= LVQ_TOGETHER) {
        lvq_real made[LVQ_TOGETHER];
        LVQ_UNROLLED for (size_t i = 0u; i < LVQ_TOGETHER; i++) {
            made[i] = (history == LVQ_SHORT_HISTORY) ? lvq_short_filter(&x[2u * i])
                                                     : lvq_steep_filter(&x[2u * i]);
        }
        LVQ_UNROLLED for (size_t i = 0u; i < LVQ_TOGETHER; i++) {
            y[i] = made[i];
        }
        x = &x[2u * LVQ_TOGETHER];
        y = &y[LVQ_TOGETHER];
    }
    LVQ_UNROLLED for (size_t i = 0u; i < history; i++) {
        if (((i % 2u) == 0u) || (i >= (history / 2u))) { /* the others meet only taps of 0 */
            line[i] = x[i];
        }
    }
}

static LVQ_NEVER_INLINE void lvq_halve_short(lvq_real *line, size_t count, lvq_real *out)
{
    lvq_halve(line, count, out, LVQ_SHORT_HISTORY);
}

static LVQ_NEVER_INLINE void lvq_halve_steep(lvq_real *line, size_t count, lvq_real *out)
{
    lvq_halve(line, count, out, LVQ_STEEP_HISTORY);
}

/* Filter the chunk in the first line into `out`. With `restart`, the audio before it is taken to
 * have been constant at its first sample. */
static inline void lvq_decimate(const lvq_model *model, lvq_real *lines, bool restart,
                                lvq_real *out)
{
    lvq_real *line = lines;
    uint32_t count = lvq_chunk(model);
    for (uint32_t size = model->frame; size > model->fft_size; size /= 2u) {
        const uint32_t history = lvq_history(model, size);
        lvq_real *next = &line[history + count];
        for (size_t i = 0u; restart && (i < history); i++) {
            line[i] = line[history];
        }
        if (history == LVQ_SHORT_HISTORY) {
            lvq_halve_short(line, count, &next[lvq_history(model, size / 2u)]);
        } else {
            lvq_halve_steep(line, count, out);
        }
        line = next;
        count /= 2u;
    }
}

#endif
