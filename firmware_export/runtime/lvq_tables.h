/* A model is one block of memory without pointers, the same in a program and in a .bin file:
 * `lvq_model`, then 32-bit numbers, wide ones, 16-bit ones, the labels, and last a CRC-32. */
#ifndef LVQ_TABLES_H
#define LVQ_TABLES_H

#include "lvq_math.h"

#define LVQ_FORMAT 2 /* a model's header refuses a runtime of another format */

/* The head of a model. Unless a program can load others, these are constants to the compiler,
 * which drops the code for whatever the model has none of. */
typedef struct {
    uint32_t magic; /* LVQ_MAGIC */
    uint32_t format;
    uint32_t size;          /* of the whole block in bytes, a multiple of 8 */
    uint32_t size_inverted; /* so that a damaged size leads nowhere */
    uint32_t wide_at;       /* where each kind of number begins */
    uint32_t short_at;
    uint32_t text_at;
    uint32_t interface_key; /* stands for all that a program takes from the header's macros */
    uint32_t evidence_key;  /* and this for all that gives saved evidence its meaning */
    int32_t margin_bits;

    uint32_t sample_rate_hz;
    uint32_t frame;         /* samples; frames are half a frame (a hop) apart */
    uint32_t fft_size;      /* the frame's samples after decimation */
    uint32_t window_frames; /* frames to a decision */
    uint32_t bands;
    uint32_t calibrated; /* 0: each frame's mean level is removed */
    uint32_t classes;    /* of a value model, the stretches between its limits; 0 without limits */
    uint32_t label_size; /* bytes from one label to the next */

    /* Score */
    uint32_t prototypes;
    uint32_t terms;        /* functions of speed that a prototype is a sum of */
    uint32_t own_terms;    /* the first of them; all prototypes share the rest */
    uint32_t layers;       /* 0: those functions are Legendre polynomials */
    uint32_t widest;       /* the most units in a layer */
    uint32_t metric_terms; /* polynomials that the metric is a sum of */
    uint32_t rows;         /* of the metric */
    uint32_t diagonal;     /* 1: a row of the metric is one number, for its own band */
    uint32_t spread_rows;  /* of the spread's metric */
    uint32_t uses_speed;   /* 0: every frame is taken to be at `basis_low` */

    /* The gate */
    uint32_t whitened;      /* 0: the residual stays in dB */
    uint32_t remembers;     /* 0: a running mean is the latest window alone */
    uint32_t follows_speed; /* 0: the loudness is not held against the speed */
    uint32_t gaps;

    uint32_t measure;         /* LVQ_PROBABILITY, or 1, 2 or 3 for rho1, rho2 or rho3 */
    uint32_t has_probability; /* of the verdict */
    uint32_t test_class;      /* what the self-test gives the gate */

    /* Where each part begins, in bytes from the head, or 0 if the model has none. The model's
     * header describes the tables. */
    uint32_t quantity;
    uint32_t cosines;
    uint32_t twiddles;
    uint32_t centre_db;
    uint32_t network;
    uint32_t prototypes_db;
    uint32_t shared_db;
    uint32_t omega;
    uint32_t projected;
    uint32_t shared;
    uint32_t spread_omega;
    uint32_t spread_points;
    uint32_t whitener;
    uint32_t gap_ends;
    uint32_t limits;
    uint32_t thresholds;
    uint32_t test_distances;
    uint32_t settings;
    uint32_t verdict_thresholds;
    uint32_t places;
    uint32_t edges;
    uint32_t units;
    uint32_t owners;
    uint32_t gap_owners;
    uint32_t labels;
} lvq_model;

/* An even number of words come before the wide ones, so that no target pads it. */
typedef struct {
    lvq_real novelty_one; /* what a novelty of 1 is held as */
    lvq_real value_one;

    /* Score */
    lvq_real power_floor;  /* added to a band's mean power */
    lvq_real density_db;   /* from that power to its density */
    lvq_real lowest_speed; /* the model answers from here */
    lvq_real highest_speed;
    lvq_real basis_low; /* the speed that maps to -1 */
    lvq_real basis_high;

    /* The gate */
    lvq_real faintest_db;
    lvq_real window_limit; /* a novelty */
    lvq_real recent_limit;
    lvq_real recent_weight;   /* of the newest window, once there are enough */
    lvq_real lasting_share;   /* of a residual's variance, what no mean takes away */
    lvq_real least_gap_share; /* of a novelty, what counts deep in a gap */
    lvq_real gap_speed;       /* how deep that is */
    lvq_real loudness_slope;  /* dB for a tenfold speed, over 1280 */
    lvq_real unit_speed_db;   /* lvq_decibels of a speed of 1 */
    lvq_real loudness_limit_db;

    /* Reliability */
    lvq_real rho_scale; /* a distance */
    lvq_real lapse;

    /* The verdict */
    lvq_real min_speed;      /* below this, and at 0, the vehicle is standing */
    lvq_real loss;           /* the share of the evidence that each window takes away */
    lvq_real familiar_share; /* of the judged windows, the least for a verdict */
    lvq_real verdict_lapse;

    /* What the self-test gives, and then what it must find */
    lvq_real test_speed;
    lvq_real test_first_speed;
    lvq_real test_second_speed;
    lvq_real test_gate_level_db;
    lvq_real test_level_db;
    lvq_real test_reliability;
    lvq_real test_novelty;
    lvq_real test_recent_novelty;
    lvq_real test_loudness_db;
    lvq_real test_verdict_probability;

    lvq_wide reach;         /* the squared distance over which a class's weight falls by e^32 */
    lvq_wide outlier;       /* the squared distance beyond which all classes are alike */
    lvq_wide verdict_reach; /* the margin at which the leader's odds are e^32 */
    lvq_wide prior_windows;
    lvq_wide least_windows; /* that must have been familiar for a verdict */
} lvq_settings;

/* What a value model adds. A span is so long that every centre, interval and limit lies within one
 * of the middle, which makes them fractions whatever the quantity's unit. */
typedef struct {
    uint32_t never_negative; /* 1: no interval reaches below 0 */

    /* In the quantity's unit, times the model's VALUE_ONE */
    lvq_real lowest; /* that was trained */
    lvq_real highest;
    lvq_real middle;
    lvq_real span;

    /* In spans: the centre at the first and the last place, and the interval's half width at the
     * least and the greatest trained value, for one window and for a whole drive */
    lvq_real half_range;
    lvq_real window_first;
    lvq_real window_last;
    lvq_real window_low_width;
    lvq_real window_high_width;
    lvq_real drive_first;
    lvq_real drive_last;
    lvq_real drive_low_width;
    lvq_real drive_high_width;

    lvq_real one_over_drive_windows;
    lvq_real heard_share; /* of the recent driving, the least that must have been familiar */
    lvq_real steepness;   /* the log odds at the end of an interval, over 32 */
    lvq_real least_doubt;
    lvq_real log_per_db;

    /* What the self-test must find */
    lvq_real test_place;
    lvq_real test_value;
    lvq_real test_low;
    lvq_real test_high;
    lvq_real test_log_odds;
} lvq_quantity;

/* Or else it gives a value. A loaded model is of the built-in one's kind, so the header of one that
 * can be replaced states that kind, and the compiler drops the code for the other. */
static LVQ_ALWAYS_INLINE bool lvq_tells_classes(const lvq_model *model)
{
#ifdef LVQ_ONLY_CLASSES
    (void)model;
    return LVQ_ONLY_CLASSES == 1;
#else
    return model->quantity == 0u;
#endif
}

static LVQ_ALWAYS_INLINE bool lvq_has_spread(const lvq_model *model)
{
    return lvq_tells_classes(model) && (model->spread_rows > 0u);
}

/* The compiler cannot tell what lies here, so it copies none of a model's numbers into the code,
 * where the checksum would not cover them. */
static LVQ_ALWAYS_INLINE const void *lvq_part_at(const lvq_model *model, uint32_t offset)
{
    return &lvq_hidden((const unsigned char *)model)[offset];
}

static LVQ_ALWAYS_INLINE const lvq_settings *lvq_settings_of(const lvq_model *model)
{
    /* cppcheck-suppress misra-c2012-11.5 */
    return (const lvq_settings *)lvq_part_at(model, model->settings);
}

static LVQ_ALWAYS_INLINE const lvq_quantity *lvq_quantity_of(const lvq_model *model)
{
    /* cppcheck-suppress misra-c2012-11.5 */
    return (const lvq_quantity *)lvq_part_at(model, model->quantity);
}

static LVQ_ALWAYS_INLINE const lvq_real *lvq_reals(const lvq_model *model, uint32_t table)
{
    /* cppcheck-suppress misra-c2012-11.5 */
    return (const lvq_real *)lvq_part_at(model, table);
}

static LVQ_ALWAYS_INLINE const lvq_wide *lvq_wides(const lvq_model *model, uint32_t table)
{
    /* cppcheck-suppress misra-c2012-11.5 */
    return (const lvq_wide *)lvq_part_at(model, table);
}

static LVQ_ALWAYS_INLINE const uint16_t *lvq_indices(const lvq_model *model, uint32_t table)
{
    /* cppcheck-suppress misra-c2012-11.5 */
    return (const uint16_t *)lvq_part_at(model, table);
}

#endif
