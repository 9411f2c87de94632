/* What the translated core calls: WebAssembly's memory and vectors, in C99. Only core.c includes this.
 *
 * GCC and Clang get the processor's vector instructions, which on x86 means SSE4.2. Other compilers, and any
 * with BLOCKENV_PLAIN_C defined, get a loop over the lanes, which is slower and gives the same bits. */

/* Advice must have the same bits everywhere, so each float operation is rounded by itself. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include <float.h>
#include <math.h>
#include <string.h>

#include "core.h"

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "blockenv needs exact floats: build it without fast math, and on 32-bit x86 with -msse2 -mfpmath=sse"
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blockenv needs a little-endian processor"
#endif

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;

#if defined(__GNUC__) || defined(__clang__)
#define NO_RETURN __attribute__((noreturn, noinline, cold))
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wself-assign"
#endif
#ifndef BLOCKENV_PLAIN_C
#define HAS_VECTORS
#endif
#else
#define NO_RETURN
#endif

#if defined(HAS_VECTORS) && (defined(__x86_64__) || defined(__i386__))
#define HAS_SSE
#define FUNCTION static __attribute__((target("sse4.2,popcnt")))
#include <smmintrin.h>
#elif defined(HAS_VECTORS) && defined(__aarch64__)
#define HAS_NEON
#define FUNCTION static
#include <arm_neon.h>
#else
#define FUNCTION static
#endif

#ifdef HAS_VECTORS
#define INLINE FUNCTION inline __attribute__((always_inline, unused))
#define VECTOR_OF(type) type __attribute__((vector_size(16)))
typedef VECTOR_OF(u64) v128;
#else
#define INLINE FUNCTION inline
typedef struct { u64 low, high; } v128;
#endif

/* Memory. The core can reach nothing outside its own, whatever a game file holds. */

NO_RETURN static void trap(struct core *core) { longjmp(core->trap, 1); }

INLINE u8 *span(struct core *core, u32 address, u64 length) {
    if (address + length > sizeof core->memory) trap(core);
    return (u8 *)&core->memory + address;
}

/* Checking a whole page at once lets the compiler drop the checks of nearby fields. */
#define PAGE 4096
#define ACCESS(type) \
    INLINE type load_##type(struct core *core, u32 address, u64 offset) { \
        type value; \
        memcpy(&value, span(core, address, (offset | (PAGE - 1)) + 16) + offset, sizeof value); \
        return value; \
    } \
    INLINE void store_##type(struct core *core, u32 address, u64 offset, type value) { \
        memcpy(span(core, address, (offset | (PAGE - 1)) + 16) + offset, &value, sizeof value); \
    }
ACCESS(u8)
ACCESS(u16)
ACCESS(u32)
ACCESS(u64)
ACCESS(s8)
ACCESS(s16)
ACCESS(s32)
ACCESS(f32)
ACCESS(f64)
ACCESS(v128)

/* Bits. */

#define BITS(from, to, value) ((union { from given; to wanted; }){value}).wanted

#ifdef HAS_VECTORS
INLINE u64 popcount(u64 a) { return (u64)__builtin_popcountll(a); }
INLINE u64 trailing_zeros(u64 a) { return (u64)__builtin_ctzll(a); }
#else
INLINE u64 popcount(u64 a) {
    a -= a >> 1 & 0x5555555555555555u;
    a = (a & 0x3333333333333333u) + (a >> 2 & 0x3333333333333333u);
    return ((a + (a >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56;
}
INLINE u64 trailing_zeros(u64 a) { return popcount(~a & (a - 1)); }
#endif

INLINE u64 leading_zeros(u64 a) {
    for (int shift = 1; shift < 64; shift *= 2) a |= a >> shift;
    return popcount(~a);
}

/* Vectors. In each expression, `a` and `b` are the operands, or one lane of each. */

union lanes {
    v128 whole;
    u8 u8[16];
    u16 u16[8];
    u32 u32[4];
    s32 s32[4];
    u64 u64[2];
    f32 f32[4];
};
#define LANES(value) ((union lanes){.whole = value})

#define LOOP(type, result, expression) \
    union lanes left = {.whole = x}, right = {.whole = y}, out; \
    for (size_t lane = 0; lane < 16 / sizeof(type); lane++) { \
        type a = left.type[lane], b = right.type[lane]; \
        (void)b; \
        out.result[lane] = (result)(expression); \
    } \
    return out.whole;

#ifdef HAS_VECTORS
#define MASK(comparison) (comparison)
#define AT_ONCE(type, result, expression) \
    VECTOR_OF(type) a = (VECTOR_OF(type))x; \
    VECTOR_OF(type) b = (VECTOR_OF(type))y; \
    (void)b; \
    return (v128)(expression);
#else
#define MASK(comparison) -(comparison)
#define AT_ONCE LOOP
#endif

#define UNARY(name, type, expression) INLINE v128 name(v128 x) { v128 y = x; AT_ONCE(type, type, expression) }
#define BINARY(name, type, expression) INLINE v128 name(v128 x, v128 y) { AT_ONCE(type, type, expression) }
#define COMPARE(name, type, mask, sign) \
    INLINE v128 name(v128 x, v128 y) { AT_ONCE(type, mask, MASK(a sign b)) }
#define SHIFT(name, type, sign) \
    INLINE v128 name(v128 x, u32 count) { \
        v128 y = x; \
        type bits = (type)(count % (8 * sizeof(type))); \
        AT_ONCE(type, type, a sign bits) \
    }
#define REPLACE(type) \
    INLINE v128 replace_##type(v128 x, int lane, type value) { \
        union lanes out = {.whole = x}; \
        out.type[lane] = value; \
        return out.whole; \
    }

INLINE v128 vector(u64 low, u64 high) { return (v128){low, high}; }
INLINE v128 splat_u64(u64 a) { return vector(a, a); }
REPLACE(u32)
REPLACE(u64)
REPLACE(f32)

UNARY(v128_not, u64, ~a)
BINARY(v128_and, u64, a & b)
BINARY(v128_andnot, u64, a & ~b)
BINARY(v128_or, u64, a | b)
BINARY(v128_xor, u64, a ^ b)
INLINE v128 v128_bitselect(v128 a, v128 b, v128 mask) {
    return v128_or(v128_and(a, mask), v128_andnot(b, mask));
}

SHIFT(i8x16_shl, u8, <<)
SHIFT(i8x16_shr_u, u8, >>)
BINARY(i8x16_add, u8, a + b)

SHIFT(i32x4_shl, u32, <<)
SHIFT(i32x4_shr_u, u32, >>)
BINARY(i32x4_add, u32, a + b)
BINARY(i32x4_sub, u32, a - b)
COMPARE(i32x4_eq, u32, u32, ==)
COMPARE(i32x4_ne, u32, u32, !=)

SHIFT(i64x2_shl, u64, <<)
SHIFT(i64x2_shr_u, u64, >>)
UNARY(i64x2_neg, u64, 0 - a)
BINARY(i64x2_add, u64, a + b)
BINARY(i64x2_sub, u64, a - b)
COMPARE(i64x2_eq, u64, u64, ==)
COMPARE(i64x2_ne, u64, u64, !=)

UNARY(f32x4_neg, f32, -a)
BINARY(f32x4_add, f32, a + b)
BINARY(f32x4_sub, f32, a - b)
BINARY(f32x4_mul, f32, a * b)
BINARY(f32x4_div, f32, a / b)
COMPARE(f32x4_eq, f32, u32, ==)
COMPARE(f32x4_ne, f32, u32, !=)
COMPARE(f32x4_lt, f32, u32, <)
COMPARE(f32x4_gt, f32, u32, >)
COMPARE(f32x4_le, f32, u32, <=)
COMPARE(f32x4_ge, f32, u32, >=)

/* C has no operators for the rest. `add_pairs` adds the two unsigned halves of each lane. */

#ifdef HAS_SSE
INLINE v128 i8x16_popcnt(v128 x) {
    __m128i counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    __m128i nibble = _mm_set1_epi8(15);
    __m128i low = (__m128i)x & nibble, high = _mm_srli_epi16((__m128i)x, 4) & nibble;
    return (v128)_mm_add_epi8(_mm_shuffle_epi8(counts, low), _mm_shuffle_epi8(counts, high));
}
INLINE v128 i16x8_add_pairs(v128 x) { return (v128)_mm_maddubs_epi16((__m128i)x, _mm_set1_epi8(1)); }
UNARY(i32x4_add_pairs, u32, (a & 0xffff) + (a >> 16))
INLINE v128 f32x4_convert(v128 x) { return (v128)_mm_cvtepi32_ps((__m128i)x); }
INLINE v128 f32x4_floor(v128 x) { return (v128)_mm_floor_ps((__m128)x); }
INLINE v128 f32x4_sqrt(v128 x) { return (v128)_mm_sqrt_ps((__m128)x); }
INLINE v128 f32x4_pmin(v128 x, v128 y) { return (v128)_mm_min_ps((__m128)y, (__m128)x); }
INLINE v128 f32x4_pmax(v128 x, v128 y) { return (v128)_mm_max_ps((__m128)y, (__m128)x); }
#else
#ifdef HAS_NEON
INLINE v128 i8x16_popcnt(v128 x) { return (v128)vcntq_u8((uint8x16_t)x); }
INLINE v128 i16x8_add_pairs(v128 x) { return (v128)vpaddlq_u8((uint8x16_t)x); }
INLINE v128 i32x4_add_pairs(v128 x) { return (v128)vpaddlq_u16((uint16x8_t)x); }
INLINE v128 f32x4_convert(v128 x) { return (v128)vcvtq_f32_s32((int32x4_t)x); }
INLINE v128 f32x4_floor(v128 x) { return (v128)vrndmq_f32((float32x4_t)x); }
INLINE v128 f32x4_sqrt(v128 x) { return (v128)vsqrtq_f32((float32x4_t)x); }
#else
INLINE v128 i8x16_popcnt(v128 x) { v128 y = x; LOOP(u8, u8, popcount(a)) }
UNARY(i16x8_add_pairs, u16, (a & 0xff) + (a >> 8))
UNARY(i32x4_add_pairs, u32, (a & 0xffff) + (a >> 16))
INLINE v128 f32x4_convert(v128 x) { v128 y = x; LOOP(s32, f32, a) }
INLINE v128 f32x4_floor(v128 x) { v128 y = x; LOOP(f32, f32, floorf(a)) }
INLINE v128 f32x4_sqrt(v128 x) { v128 y = x; LOOP(f32, f32, sqrtf(a)) }
#endif
INLINE v128 f32x4_pmin(v128 x, v128 y) { return v128_bitselect(y, x, f32x4_lt(y, x)); }
INLINE v128 f32x4_pmax(v128 x, v128 y) { return v128_bitselect(y, x, f32x4_lt(x, y)); }
#endif

#ifdef HAS_VECTORS
INLINE v128 splat_u32(u32 a) { return (v128)(VECTOR_OF(u32)){a, a, a, a}; }
#else
INLINE v128 splat_u32(u32 a) { return splat_u64(a * 0x100000001u); }
#endif

/* SHUFFLE(a, b, sixteen indexes) picks bytes from `a` followed by `b`. */
#if defined(HAS_VECTORS) && defined(__clang__)
#define SHUFFLE(a, b, ...) (v128) __builtin_shufflevector((VECTOR_OF(u8))a, (VECTOR_OF(u8))b, __VA_ARGS__)
#elif defined(HAS_VECTORS)
#define SHUFFLE(a, b, ...) \
    (v128) __builtin_shuffle((VECTOR_OF(u8))a, (VECTOR_OF(u8))b, (VECTOR_OF(u8)){__VA_ARGS__})
#else
#define SHUFFLE(a, b, ...) shuffle(a, b, (const u8[]){__VA_ARGS__})
INLINE v128 shuffle(v128 x, v128 y, const u8 *indexes) {
    union lanes both[2] = {{.whole = x}, {.whole = y}}, out;
    for (int lane = 0; lane < 16; lane++) out.u8[lane] = both[indexes[lane] / 16].u8[indexes[lane] % 16];
    return out.whole;
}
#endif
