/* The FFT of a real frame, in place, by decimation in frequency.
 *
 * Even and odd samples are taken as the real and imaginary parts of half as many points. Nothing
 * is reordered afterwards: bin k is left at the model's places[k]. */
#ifndef LVQ_FFT_H
#define LVQ_FFT_H

#include "lvq_tables.h"
#include "lvq_vector.h"

typedef struct {
    lvq_real re;
    lvq_real im;
} lvq_complex;

static inline lvq_complex lvq_get(const lvq_real *pair)
{
    const lvq_complex z = {pair[0], pair[1]};
    return z;
}

static inline void lvq_put(lvq_real *pair, lvq_complex z)
{
    pair[0] = z.re;
    pair[1] = z.im;
}

/* a, b = a + b, a - b */
static inline void lvq_butterfly(lvq_complex *a, lvq_complex *b)
{
    const lvq_complex sum = {a->re + b->re, a->im + b->im};
    b->re = a->re - b->re;
    b->im = a->im - b->im;
    *a = sum;
}

/* a, b = a - ib, a + ib */
static inline void lvq_quarter_butterfly(lvq_complex *a, lvq_complex *b)
{
    const lvq_complex sum = {a->re + b->im, a->im - b->re};
    const lvq_complex difference = {a->re - b->im, a->im + b->re};
    *a = sum;
    *b = difference;
}

/* z exp(-i pi/4) */
static inline lvq_complex lvq_eighth_turn(lvq_complex z)
{
    const lvq_complex turned = {lvq_times(z.re + z.im, LVQ_SQRT_HALF),
                                lvq_times(z.im - z.re, LVQ_SQRT_HALF)};
    return turned;
}

static inline void lvq_put_scaled(lvq_real *pair, lvq_complex z)
{
    pair[0] = lvq_pass_scaled(z.re);
    pair[1] = lvq_pass_scaled(z.im);
}

static inline void lvq_put_turned(lvq_real *pair, lvq_complex z, const lvq_real *twiddle)
{
    const lvq_complex w = lvq_get(twiddle);
    pair[0] = lvq_pass_narrow(lvq_product(z.re, w.re) + lvq_product(z.im, -w.im));
    pair[1] = lvq_pass_narrow(lvq_product(z.re, w.im) + lvq_product(z.im, w.re));
}

/* The DFT of eight points that lie `step` numbers apart. Outputs 1 to 7 are then turned by seven
 * twiddles, unless these are NULL. */
static inline void lvq_dft8(lvq_real *z, size_t step, const lvq_real *twiddles)
{
    lvq_complex a = lvq_get(z);
    lvq_complex b = lvq_get(&z[step]);
    lvq_complex c = lvq_get(&z[2u * step]);
    lvq_complex d = lvq_get(&z[3u * step]);
    lvq_complex e = lvq_get(&z[4u * step]);
    lvq_complex f = lvq_get(&z[5u * step]);
    lvq_complex g = lvq_get(&z[6u * step]);
    lvq_complex h = lvq_get(&z[7u * step]);

    lvq_butterfly(&a, &e);
    lvq_butterfly(&c, &g);
    lvq_butterfly(&a, &c);
    lvq_quarter_butterfly(&e, &g);

    lvq_butterfly(&b, &f);
    lvq_butterfly(&d, &h);
    lvq_butterfly(&b, &d);
    lvq_quarter_butterfly(&f, &h);
    f = lvq_eighth_turn(f);
    h = lvq_eighth_turn(h);

    lvq_butterfly(&a, &b);         /* outputs 0 and 4 */
    lvq_butterfly(&e, &f);         /* 1 and 5 */
    lvq_quarter_butterfly(&c, &d); /* 2 and 6 */
    lvq_quarter_butterfly(&g, &h); /* 3 and 7 */

    lvq_put_scaled(z, a);
    if (twiddles == NULL) {
        lvq_put_scaled(&z[step], e);
        lvq_put_scaled(&z[2u * step], c);
        lvq_put_scaled(&z[3u * step], g);
        lvq_put_scaled(&z[4u * step], b);
        lvq_put_scaled(&z[5u * step], f);
        lvq_put_scaled(&z[6u * step], d);
        lvq_put_scaled(&z[7u * step], h);
    } else {
        lvq_put_turned(&z[step], e, twiddles);
        lvq_put_turned(&z[2u * step], c, &twiddles[2]);
        lvq_put_turned(&z[3u * step], g, &twiddles[4]);
        lvq_put_turned(&z[4u * step], b, &twiddles[6]);
        lvq_put_turned(&z[5u * step], f, &twiddles[8]);
        lvq_put_turned(&z[6u * step], d, &twiddles[10]);
        lvq_put_turned(&z[7u * step], h, &twiddles[12]);
    }
}

/* Split each block of `block` numbers into eight that can be transformed separately. */
static inline void lvq_radix8_pass(lvq_real *z, size_t count, size_t block, const lvq_real *table)
{
    const size_t step = block / 8u;
    const size_t rows_apart = 7u * (count / block);
    for (size_t first = 0u; first < step; first += 2u) {
        const lvq_real *twiddles = (first == 0u) ? NULL : &table[first * rows_apart];
        for (size_t at = first; at < count; at += block) {
            lvq_dft8(&z[at], step, twiddles);
        }
    }
}

/* Where the points are no power of 8, blocks of four or two are left. These passes do not scale,
 * so in fixed point the numbers grow to at most 2^29.5. */
static inline void lvq_radix2_pass(lvq_real *z, size_t count, size_t block, bool after_another)
{
    const size_t step = block / 2u;
    for (size_t first = 0u; first < step; first += 2u) {
        for (size_t at = first; at < count; at += block) {
            lvq_complex a = lvq_get(&z[at]);
            lvq_complex b = lvq_get(&z[at + step]);
            if (after_another && ((at & block) != 0u)) {
                lvq_quarter_butterfly(&a, &b);
            } else {
                lvq_butterfly(&a, &b);
            }
            lvq_put(&z[at], a);
            lvq_put(&z[at + step], b);
        }
    }
}

/* Turn the half-length transform Z into twice the real frame's, a mirrored pair at a time:
 * 2 X[k] = E + O and 2 X*[M - k] = E - O, where E = Z[k] + Z*[M - k] and
 * O = -i exp(-i pi k / M) (Z[k] - Z*[M - k]). In fixed point all stay within 2^30.5. */
static inline void lvq_separate(const lvq_model *model, lvq_real *z)
{
    const size_t points = model->places.count;
    const uint16_t *places = model->places.at;
    const lvq_real *cosines = model->cosines.at;
    for (size_t k = 1u; k <= (points / 2u); k++) {
        lvq_real *lower = &z[places[k]];
        lvq_real *upper = &z[places[points - k]];
        const lvq_real cosine = cosines[k];
        const lvq_real sine = cosines[(points / 2u) - k];
        const lvq_complex gap = {upper[0] - lower[0], upper[1] + lower[1]};
        lvq_complex even = {lower[0] + upper[0], lower[1] - upper[1]};
        lvq_complex odd = {lvq_narrow(lvq_product(gap.re, sine) + lvq_product(gap.im, cosine)),
                           lvq_narrow(lvq_product(gap.re, cosine) - lvq_product(gap.im, sine))};
        lvq_butterfly(&even, &odd);
        lvq_put(lower, even);
        lvq_put(upper, odd);
    }
}

static inline void lvq_fft(const lvq_model *model, lvq_real *frame)
{
    const size_t count = model->settings->frame;
    size_t block = count;
    bool after_another = false;
    while (block >= 16u) {
        lvq_radix8_pass(frame, count, block, model->twiddles.at);
        block /= 8u;
    }
    while (block >= 4u) {
        lvq_radix2_pass(frame, count, block, after_another);
        after_another = true;
        block /= 2u;
    }
    lvq_separate(model, frame);
}

#endif
