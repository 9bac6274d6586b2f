/* The baseline: window, FFT, power, 64 bands and logarithm on CMSIS-DSP, with no classifier.
 * The window is a plain loop, which beats the library's conversion followed by its product.
 * Command 0 prepares; any other turns 1024 samples into 64 natural logarithms of power. */
#include "arm_math.h"

#define FRAME 1024u
#define BANDS 64u

static const uint16_t edges[BANDS + 1u] = {EDGES};

#if FIXED
static const q31_t window[FRAME] = {WINDOW};
static arm_rfft_instance_q31 fft;
static q31_t frame[FRAME], spectrum[2u * FRAME];

static void prepare(void)
{
    arm_rfft_init_1024_q31(&fft, 0u, 1u);
}

/* ln(power) - 32 ln 2 in Q26, to 0.005. The library's own takes 20,000 more instructions a frame. */
static q31_t logarithm(uint64_t power)
{
    const int zeros = __builtin_clzll(power);
    const int32_t u = (int32_t)((power << zeros) >> 50) - 8192; /* the mantissa less 1, in Q13 */
    return (31 - zeros) * 46516320 + u * (7642 - ((u * 1964) >> 13));
}

static void transform(const q15_t *samples, q31_t *levels)
{
#pragma GCC unroll 4
    for (uint32_t i = 0u; i < FRAME; i++) {
        frame[i] = samples[i] * (window[i] >> 15);
    }
    arm_rfft_q31(&fft, frame, spectrum);
    for (uint32_t band = 0u; band < BANDS; band++) {
        q63_t power;
        arm_power_q31(&spectrum[2u * edges[band]], 2u * (edges[band + 1u] - edges[band]), &power);
        levels[band] = logarithm((uint64_t)power | 1u);
    }
}
#else
static const float32_t window[FRAME] = {WINDOW};
static arm_rfft_fast_instance_f32 fft;
static float32_t frame[FRAME], spectrum[FRAME];

static void prepare(void)
{
    arm_rfft_fast_init_1024_f32(&fft);
}

static void transform(const q15_t *samples, float32_t *levels)
{
#pragma GCC unroll 4
    for (uint32_t i = 0u; i < FRAME; i++) {
        frame[i] = samples[i] * window[i];
    }
    arm_rfft_fast_f32(&fft, frame, spectrum, 0u);
    for (uint32_t band = 0u; band < BANDS; band++) {
        const uint32_t bins = edges[band + 1u] - edges[band];
        arm_power_f32(&spectrum[2u * edges[band]], 2u * bins, &frame[band]);
    }
    arm_vlog_f32(frame, levels, BANDS);
}
#endif

uint32_t probe(const uint32_t *command, const q15_t *samples, void *reply)
{
    if (*command == 0u) {
        prepare();
        return 0u;
    }
    transform(samples, reply);
    return BANDS / 2u;
}
