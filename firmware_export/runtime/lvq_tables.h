/* The shape of an exported model. A model's header fills these in. */
#ifndef LVQ_TABLES_H
#define LVQ_TABLES_H

#include "lvq_math.h"

#define LVQ_FORMAT 1 /* a model's header refuses a runtime of another format */

/* An even number of words come before the wide ones, so that no target pads it. */
typedef struct {
    uint32_t sample_rate_hz;
    uint32_t frame;         /* samples; frames are half a frame (a hop) apart */
    uint32_t window_frames; /* frames to a decision */
    uint32_t bands;
    uint32_t calibrated; /* 0: each frame's mean level is removed */
    uint32_t classes;
    uint32_t prototypes;
    uint32_t label_size;   /* bytes from one label to the next */
    uint32_t terms;        /* functions of speed that a prototype is a sum of */
    uint32_t layers;       /* 0: those functions are Legendre polynomials */
    uint32_t metric_terms; /* polynomials that the metric is a sum of */
    uint32_t rows;         /* of the metric */
    uint32_t diagonal;     /* 1: a row of the metric is one number, for its own band */
    uint32_t measure;      /* 1, 2 or 3 for rho1, rho2 or rho3 */
    lvq_real lowest_speed; /* the model answers from here */
    lvq_real highest_speed;
    lvq_real basis_low; /* the speed that maps to -1 */
    lvq_real basis_high;
    lvq_real reliability_scale; /* a distance */
    lvq_real residual_limit_db;
    lvq_real test_speed;
    lvq_real test_reliability;
    lvq_real power_floor;    /* added to a band's mean power */
    lvq_real density_db;     /* from that power to its density */
    lvq_wide prior_windows;  /* of the verdict */
    lvq_wide memory_windows; /* each window takes 1 / memory_windows off the evidence */
} lvq_settings;

/* A run of numbers that the checksum covers. */
typedef struct {
    const unsigned char *bytes;
    uint32_t size;  /* of the run */
    uint32_t width; /* of each number */
} lvq_region;

/* Each table is described where the model's header defines it. */
typedef struct {
    const lvq_settings *settings;
    const lvq_real *cosines;
    const lvq_real *twiddles;
    const lvq_real *centre_db;
    const lvq_real *network;
    const lvq_real *prototypes_db;
    const lvq_real *omega;
    const lvq_real *projected;
    const lvq_real *thresholds;
    const lvq_real *test_distances;
    const uint16_t *places;
    const uint16_t *edges;
    const uint16_t *units;
    const uint16_t *owners;
    const lvq_wide *verdict_thresholds;
    const char *labels;
    const lvq_region *regions;
    uint32_t region_count;
    uint32_t checksum;
} lvq_model;

#endif
