/* Two hints that save time and flash with GCC and Clang. Other compilers get plain C99. */
#ifndef LVQ_COMPILER_H
#define LVQ_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define LVQ_ALWAYS_INLINE inline __attribute__((always_inline))
#define LVQ_NEVER_INLINE __attribute__((noinline, unused))
#else
#define LVQ_ALWAYS_INLINE inline
#define LVQ_NEVER_INLINE inline
#endif

#endif
