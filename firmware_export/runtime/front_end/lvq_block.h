/* A block of the caller's samples, read where it lies. */
#ifndef LVQ_BLOCK_H
#define LVQ_BLOCK_H

#include "lvq_math.h"

typedef struct lvq_block lvq_block;

/* Convert `count` samples and return their peak bits. Each format has its reader, so
 * that a program holds only those that it uses. */
typedef uint32_t (*lvq_reader)(const lvq_block *block, size_t first, size_t count, lvq_real *out);

struct lvq_block {
    lvq_reader read; /* NULL if the samples were lost */
    const int16_t *shorts;
    const int32_t *words;
    uint32_t spare_bits; /* unused at the top of each word */
    size_t stride;       /* from one sample to the next; over 1 where channels are interleaved */
    size_t first;        /* the samples before this one are left out */
    size_t count;
};

/* Convert a sample, and OR its size into `peak_bits`, at half the cost of a minimum and a maximum.
 * Adding two 16-bit steps sets the top bit near full scale, so only such hops can be clipped. */
static LVQ_ALWAYS_INLINE lvq_real lvq_note_sample(uint32_t sample, uint32_t *peak_bits)
{
    const uint32_t size = sample ^ (0u - (sample >> 31u));
    const int32_t value = (int32_t)sample;
    *peak_bits |= size + 0x20000u;
    return (lvq_real)value;
}

/* Adjacent samples, four at a time. */
static inline uint32_t lvq_read_shorts(const lvq_block *block, size_t first, size_t count,
                                       lvq_real *out)
{
    const int16_t *from = &block->shorts[first];
    lvq_real *to = out;
    uint32_t peak_bits = 0u;
    size_t left = count;
    while ((left % 4u) != 0u) {
        left--;
        to[left] = lvq_note_sample((uint32_t)from[left] << 16u, &peak_bits);
    }
    while (left > 0u) {
        to[0] = lvq_note_sample((uint32_t)from[0] << 16u, &peak_bits);
        to[1] = lvq_note_sample((uint32_t)from[1] << 16u, &peak_bits);
        to[2] = lvq_note_sample((uint32_t)from[2] << 16u, &peak_bits);
        to[3] = lvq_note_sample((uint32_t)from[3] << 16u, &peak_bits);
        from = &from[4];
        to = &to[4];
        left -= 4u;
    }
    return peak_bits;
}

static inline uint32_t lvq_read_spaced_shorts(const lvq_block *block, size_t first, size_t count,
                                              lvq_real *out)
{
    const size_t stride = block->stride;
    const int16_t *from = &block->shorts[first * stride];
    uint32_t peak_bits = 0u;
    for (size_t i = 0u; i < count; i++) {
        out[i] = lvq_note_sample((uint32_t)from[i * stride] << 16u, &peak_bits);
    }
    return peak_bits;
}

static inline uint32_t lvq_read_words(const lvq_block *block, size_t first, size_t count,
                                      lvq_real *out)
{
    const size_t stride = block->stride;
    const uint32_t spare_bits = block->spare_bits;
    const int32_t *from = &block->words[first * stride];
    uint32_t peak_bits = 0u;
    for (size_t i = 0u; i < count; i++) {
        out[i] = lvq_note_sample((uint32_t)from[i * stride] << spare_bits, &peak_bits);
    }
    return peak_bits;
}

#endif
