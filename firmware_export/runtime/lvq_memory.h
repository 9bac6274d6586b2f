/* Where a model's arrays lie in a state's room. The export sizes the room by the same sums. */
#ifndef LVQ_MEMORY_H
#define LVQ_MEMORY_H

#include "lvq_decimate.h"
#include "lvq_estimate.h"

typedef struct {
    lvq_real *start;
    uint32_t words;
    uint32_t used; /* counts on past the end */
} lvq_room;

static inline lvq_real *lvq_take(lvq_room *room, uint32_t words)
{
    const uint32_t at = (room->used < room->words) ? room->used : room->words;
    room->used += words;
    return &room->start[at];
}

/* From `spare` if it fits there. */
static inline lvq_real *lvq_borrow(lvq_room *spare, lvq_room *room, uint32_t words)
{
    return ((spare->used + words) <= spare->words) ? lvq_take(spare, words) : lvq_take(room, words);
}

/* Point `memory` into the stream's room, and say whether that is large enough. */
static LVQ_INLINE_IF_SIZED bool lvq_place(const lvq_model *model, const lvq_stream *stream,
                                          lvq_memory *memory)
{
    const uint32_t hop = model->fft_size / 2u;
    const uint32_t bands = model->bands;
    const uint32_t terms = model->terms;
    const uint32_t widest = model->widest;
    const bool has_value = !lvq_tells_classes(model);
    const bool has_spread = lvq_has_spread(model);
    lvq_room room = {stream->room, stream->room_words, 0u};
    memory->frame = lvq_take(&room, hop);
    memory->arriving = lvq_take(&room, hop);
    memory->history = lvq_take(&room, hop);
    memory->lines = lvq_take(&room, lvq_line_words(model));
    memory->levels = lvq_take(&room, bands);
    memory->means = lvq_take(&room, ((has_spread || has_value) ? 2u : 1u) * bands);
    memory->variances = lvq_take(&room, (has_spread ? 2u : 0u) * bands);
    memory->mean_phi = lvq_take(&room, (has_value ? 2u : 1u) * terms);
    memory->recent = lvq_take(&room, (model->remembers != 0u) ? bands : 0u);

    /* The frame's first half is free between two FFTs. */
    lvq_room spare = {memory->frame, (hop < room.words) ? hop : 0u, 0u};
    memory->phi = lvq_borrow(&spare, &room, (terms > widest) ? terms : (widest + 1u));
    memory->psi =
        lvq_borrow(&spare, &room, (model->metric_terms > widest) ? model->metric_terms : widest);
    memory->weights = lvq_borrow(&spare, &room, model->metric_terms * terms);
    memory->projection = has_value ? lvq_take(&room, LVQ_PARTS * model->rows)
                                   : lvq_borrow(&spare, &room, model->rows);
    return room.used <= room.words;
}

#endif
