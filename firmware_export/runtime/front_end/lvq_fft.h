/* The power spectrum of a real frame, in place, by decimation in frequency.
 *
 * Even and odd samples are taken as the real and imaginary parts of half as many points. Nothing
 * is reordered afterwards: |2 X[k]|^2 is left at the model's places[k].
 *
 * The hot loops, here and in the other headers, count down: Clang then needs fewer counters. */
#ifndef LVQ_FFT_H
#define LVQ_FFT_H

#include "lvq_kind.h"
#include "lvq_vector.h"

typedef struct {
    lvq_real re;
    lvq_real im;
} lvq_complex;

/* A transform's size, and where its tables lie. */
typedef struct {
    uint32_t size;
    uint32_t cosines;
    uint32_t twiddles;
    uint32_t places;
} lvq_plan;

/* For a frame, or for a window's envelope. */
static LVQ_ALWAYS_INLINE lvq_plan lvq_plan_of(const lvq_model *model, bool of_envelope)
{
    lvq_plan plan = {model->fft_size, model->cosines, model->twiddles, model->places};
    if (of_envelope) {
        const lvq_envelope *envelope = lvq_envelope_of(model);
        plan.size = LVQ_ENVELOPE_FFT;
        plan.cosines = envelope->order_cosines;
        plan.twiddles = envelope->order_twiddles;
        plan.places = envelope->order_places;
    }
    return plan;
}

static LVQ_ALWAYS_INLINE lvq_complex lvq_get(const lvq_real *pair)
{
    const lvq_complex z = {pair[0], pair[1]};
    return z;
}

static LVQ_ALWAYS_INLINE void lvq_put(lvq_real *pair, lvq_complex z)
{
    pair[0] = z.re;
    pair[1] = z.im;
}

/* a, b = a + b, a - b */
static LVQ_ALWAYS_INLINE void lvq_butterfly(lvq_complex *a, lvq_complex *b)
{
    const lvq_complex sum = {a->re + b->re, a->im + b->im};
    b->re = a->re - b->re;
    b->im = a->im - b->im;
    *a = sum;
}

/* a, b = a - ib, a + ib */
static LVQ_ALWAYS_INLINE void lvq_quarter_butterfly(lvq_complex *a, lvq_complex *b)
{
    const lvq_complex sum = {a->re + b->im, a->im - b->re};
    const lvq_complex difference = {a->re - b->im, a->im + b->re};
    *a = sum;
    *b = difference;
}

static LVQ_ALWAYS_INLINE lvq_wide lvq_power(lvq_complex z)
{
    return lvq_product(z.re, z.re) + lvq_product(z.im, z.im);
}

/* z exp(-i pi/4) */
static LVQ_ALWAYS_INLINE lvq_complex lvq_eighth_turn(lvq_complex z)
{
    const lvq_complex turned = {lvq_times(z.re + z.im, LVQ_SQRT_HALF),
                                lvq_times(z.im - z.re, LVQ_SQRT_HALF)};
    return turned;
}

static LVQ_ALWAYS_INLINE void lvq_put_scaled(lvq_real *pair, lvq_complex z)
{
    pair[0] = lvq_pass_scaled(z.re);
    pair[1] = lvq_pass_scaled(z.im);
}

/* The twiddle's imaginary part lies a quarter of a wave of cosines after its real part. */
static LVQ_ALWAYS_INLINE void lvq_put_turned(lvq_real *pair, lvq_complex z, const lvq_real *twiddle,
                                             size_t quarter)
{
    const lvq_complex w = {twiddle[0], twiddle[quarter]};
    pair[0] = lvq_pass_narrow(lvq_product(z.re, w.re) + lvq_product(z.im, -w.im));
    pair[1] = lvq_pass_narrow(lvq_product(z.re, w.im) + lvq_product(z.im, w.re));
}

/* The DFT of eight points that lie `step` numbers apart. */
static LVQ_ALWAYS_INLINE void lvq_dft8(const lvq_real *z, size_t step, lvq_complex *outputs)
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

    lvq_butterfly(&a, &b);
    lvq_butterfly(&e, &f);
    lvq_quarter_butterfly(&c, &d);
    lvq_quarter_butterfly(&g, &h);
    outputs[0] = a;
    outputs[1] = e;
    outputs[2] = c;
    outputs[3] = g;
    outputs[4] = b;
    outputs[5] = f;
    outputs[6] = d;
    outputs[7] = h;
}

/* Split each block of 8 * step numbers into eight that can be transformed separately. The angle
 * between one output's twiddle and the next grows along a block, from 0, which turns nothing. */
static LVQ_ALWAYS_INLINE void lvq_radix8_pass(const lvq_model *model, lvq_plan plan,
                                              lvq_real *frame, size_t step)
{
    const lvq_real *twiddles = lvq_reals(model, plan.twiddles);
    const size_t quarter = plan.size / 8u;
    const size_t stride = quarter / step;
    lvq_real *z = frame;
    size_t angle = 0u;
    for (size_t left = plan.size / 16u; left > 0u; left--) {
        lvq_complex y[8];
        lvq_dft8(z, step, y);
        lvq_put_scaled(z, y[0]);
        if (angle == 0u) {
            LVQ_UNROLLED for (size_t k = 1u; k < 8u; k++) {
                lvq_put_scaled(&z[k * step], y[k]);
            }
        } else {
            const lvq_real *twiddle = twiddles;
            LVQ_UNROLLED for (size_t k = 1u; k < 8u; k++) {
                twiddle = &twiddle[angle];
                lvq_put_turned(&z[k * step], y[k], twiddle, quarter);
            }
        }
        angle = (angle + stride) & ((quarter / 2u) - 1u);
        z = &z[(angle == 0u) ? ((7u * step) + 2u) : 2u];
    }
}

/* A copy for each plan has that plan's size as a constant. */
static LVQ_NEVER_INLINE void lvq_split_frame(const lvq_model *model, lvq_real *frame, size_t step)
{
    lvq_radix8_pass(model, lvq_plan_of(model, false), frame, step);
}

static LVQ_NEVER_INLINE void lvq_split_envelope(const lvq_model *model, lvq_real *frame,
                                                size_t step)
{
    lvq_radix8_pass(model, lvq_plan_of(model, true), frame, step);
}

/* Where the points are no power of 8, blocks of four or two are left. After a first pass over four,
 * every second pair still needs rotating by -i. These passes do not scale, so in fixed point the
 * numbers grow to at most 2^29.5. */
static LVQ_ALWAYS_INLINE void lvq_radix2_pass(lvq_real *z, size_t count, size_t block,
                                              bool after_another)
{
    const size_t step = block / 2u;
    for (size_t first = 0u; first < step; first += 2u) {
        for (size_t start = first; start < count; start += 16u) {
            LVQ_UNROLLED for (size_t offset = 0u; offset < 16u; offset += block) {
                lvq_real *pair = &z[start + offset];
                lvq_complex a = lvq_get(pair);
                lvq_complex b = lvq_get(&pair[step]);
                if (after_another && ((offset & block) != 0u)) {
                    lvq_quarter_butterfly(&a, &b);
                } else {
                    lvq_butterfly(&a, &b);
                }
                lvq_put(pair, a);
                lvq_put(&pair[step], b);
            }
        }
    }
}

/* Turn the half-length transform Z into the real frame's power, a mirrored pair at a time:
 * 2 X[k] = E + O and 2 X*[M - k] = E - O, where E = Z[k] + Z*[M - k] and
 * O = -i exp(-i pi k / M) (Z[k] - Z*[M - k]). In fixed point all stay within 2^30.5. */
static LVQ_NEVER_INLINE void lvq_separate(const lvq_model *model, lvq_real *z, bool of_envelope)
{
    const lvq_plan plan = lvq_plan_of(model, lvq_has_envelope(model) && of_envelope);
    const size_t points = plan.size / 2u;
    const uint16_t *places = lvq_indices(model, plan.places);
    const lvq_real *cosines = lvq_reals(model, plan.cosines);
    for (size_t k = points / 2u; k > 0u; k--) {
        lvq_real *lower = &z[places[k]];
        lvq_real *upper = &z[places[points - k]];
        const lvq_real cosine = cosines[k];
        const lvq_real sine = cosines[(points / 2u) - k];
        const lvq_complex gap = {upper[0] - lower[0], upper[1] + lower[1]};
        lvq_complex even = {lower[0] + upper[0], lower[1] - upper[1]};
        lvq_complex odd = {lvq_narrow(lvq_product(gap.re, sine) + lvq_product(gap.im, cosine)),
                           lvq_narrow(lvq_product(gap.re, cosine) - lvq_product(gap.im, sine))};
        lvq_butterfly(&even, &odd);
        lvq_put_wide(lower, lvq_power(even));
        lvq_put_wide(upper, lvq_power(odd));
    }
}

static LVQ_ALWAYS_INLINE void lvq_fft(const lvq_model *model, lvq_real *frame, bool of_envelope)
{
    const size_t count = lvq_plan_of(model, of_envelope).size;
    size_t block = count;
    while (block >= 16u) {
        block /= 8u;
        if (of_envelope) {
            lvq_split_envelope(model, frame, block);
        } else {
            lvq_split_frame(model, frame, block);
        }
    }
    if (block == 8u) {
        lvq_radix2_pass(frame, count, 8u, false);
    }
    if (block >= 4u) {
        lvq_radix2_pass(frame, count, 4u, block == 8u);
    }
    lvq_separate(model, frame, of_envelope);
}

#endif
