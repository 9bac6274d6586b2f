/* Four wheels that use every call, for callback.py to count. */
#define TYRE_DEFINE_MODEL
#define TYRE_LOADABLE
#include "tyre_model.h"

#define WHEELS 4u

enum { INIT, LOAD, SELF_TEST, SAVE, RESTORE, STAGGER, SPEED, PUSH, VERDICT };

static tyre_state wheels[WHEELS];

/* Makes one kind of call for each wheel, and replies with their results. */
uint32_t probe(const uint32_t *command, const int16_t *samples, int64_t *reply);
uint32_t probe(const uint32_t *command, const int16_t *samples, int64_t *reply)
{
    static uint8_t saved[TYRE_EVIDENCE_BYTES];
    for (uint32_t i = 0u; i < WHEELS; i++) {
        tyre_state *wheel = &wheels[i];
        int32_t result = 0;
        switch (command[0]) {
        case INIT: result = tyre_init(wheel, TYRE_SAMPLE_RATE_HZ); break;
        case LOAD: result = tyre_load(wheel, (const void *)SLOT, command[1]); break;
        case SELF_TEST: result = tyre_self_test(wheel); break;
        case SAVE: result = (int32_t)tyre_save(wheel, saved, sizeof(saved)); break;
        case RESTORE: result = tyre_restore(wheel, saved, sizeof(saved), 12u); break;
        case STAGGER: tyre_stagger(wheel, i, WHEELS); break;
        case SPEED: tyre_report_speed(wheel, (int32_t)command[1] * TYRE_SPEED_ONE); break;
        case PUSH: tyre_push_interleaved_i16(wheel, &samples[i], command[1], WHEELS, NULL); break;
        default: result = tyre_get_verdict(wheel).nearest; break;
        }
        reply[i] = result;
    }
    return WHEELS;
}
