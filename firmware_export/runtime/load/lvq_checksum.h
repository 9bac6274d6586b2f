/* CRC-32, as in zlib, of a model or of saved evidence. */
#ifndef LVQ_CHECKSUM_H
#define LVQ_CHECKSUM_H

#include "lvq_tables.h"

#define LVQ_CRC_START 0xFFFFFFFFu
#define LVQ_CRC_INTACT 0xDEBB20E3u /* what is left of any bytes that end in their own CRC */

static inline uint32_t lvq_crc(uint32_t before, uint32_t byte)
{
    uint32_t crc = before ^ byte;
    for (uint32_t bit = 0u; bit < 8u; bit++) {
        crc = (crc >> 1u) ^ ((crc & 1u) * 0xEDB88320u);
    }
    return crc;
}

static LVQ_ALWAYS_INLINE bool lvq_is_big_endian(void)
{
    const uint16_t one = 1u;
    return *(const unsigned char *)&one == 0u;
}

/* The bytes in the number that a model holds at this offset. */
static inline uint32_t lvq_width_at(const lvq_model *model, uint32_t at)
{
    uint32_t width = 1u;
    if (at < model->wide_at) {
        width = 4u;
    } else if (at < model->short_at) {
        width = (uint32_t)sizeof(lvq_wide);
    } else {
        width = (at < model->text_at) ? 2u : width;
    }
    return width;
}

/* The checksum that ends a model of this size. */
static inline uint32_t lvq_stated_checksum(const lvq_model *model, uint32_t size)
{
    const unsigned char *end = &lvq_hidden((const unsigned char *)model)[size - 4u];
    return (uint32_t)end[0] | ((uint32_t)end[1] << 8u) | ((uint32_t)end[2] << 16u) |
           ((uint32_t)end[3] << 24u);
}

/* Each number's low byte goes first, so the checksum is the same on every target. */
static inline bool lvq_is_intact(const lvq_model *model)
{
    const volatile unsigned char *bytes = lvq_hidden((const unsigned char *)model);
    const uint32_t size = (model->size == ~model->size_inverted) ? model->size : 0u;
    uint32_t crc = LVQ_CRC_START;
    for (uint32_t at = 0u; at < size; at++) {
        const uint32_t reverse = lvq_is_big_endian() ? (lvq_width_at(model, at) - 1u) : 0u;
        crc = lvq_crc(crc, bytes[at ^ reverse]);
    }
    return crc == LVQ_CRC_INTACT;
}

#endif
