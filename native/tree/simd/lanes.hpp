// lanes.hpp: `kLanes` whole numbers, in the widest registers that the compiler flags allow.
//
// Only kernel_set.cpp includes this and the loops built on it. They must have internal linkage and
// use no template of the standard library: the linker keeps one copy of a shared function, and
// could run the AVX-512 copy on a machine without it.
#pragma once
#include <cstring>

#include "tree/simd/kernels.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

// A hot loop keeps its pointers in registers only in a function of its own.
#ifdef __GNUC__
#define CERTLEARN_NOINLINE __attribute__((noinline))
#else
#define CERTLEARN_NOINLINE
#endif

namespace certlearn::tree {
namespace {

#if defined(__GNUC__) && !defined(CERTLEARN_SCALAR_LANES)
#if defined(__AVX512BW__)
constexpr int kRegisterBytes = 64;
#elif defined(__AVX2__)
constexpr int kRegisterBytes = 32;
#else
constexpr int kRegisterBytes = 16;
#endif
template <class Value>
struct Register {
  static constexpr int kFit = kRegisterBytes / sizeof(Value);
  static constexpr int kWidth = kFit < kLanes ? kFit : kLanes;
  typedef Value Type __attribute__((vector_size(kWidth * sizeof(Value))));
  static Value get(const Type& part, int lane) { return part[lane]; }

  template <class Narrow>
  static Type widened(const Narrow* values) {
    typedef Narrow Piece __attribute__((vector_size(kWidth * sizeof(Narrow))));
    Piece piece;
    std::memcpy(&piece, values, sizeof piece);
    // GCC would widen these in halves, and bytes to more than 16 bits one by one.
    constexpr int kFrom = sizeof(Narrow), kTo = sizeof(Value);
#ifdef __AVX512BW__
    if constexpr (kFrom == 1 && kTo == 2) return Type(_mm512_cvtepu8_epi16(__m256i(piece)));
    if constexpr (kFrom == 1 && kTo == 4)
      return Type(_mm512_maskz_cvtepu8_epi32(0xffff, __m128i(piece)));
    if constexpr (kFrom == 2 && kTo == 4)
      return Type(_mm512_maskz_cvtepi16_epi32(0xffff, __m256i(piece)));
#endif
    if constexpr (kFrom == 1 && kTo > 2) {
      typedef std::int16_t Shorts __attribute__((vector_size(2 * kWidth)));
      return __builtin_convertvector(__builtin_convertvector(piece, Shorts), Type);
    }
    return __builtin_convertvector(piece, Type);
  }

  // `amount` in the lanes whose bit of `mask` is set, and 0 in the rest.
  static Type where(Mask mask, Type amount) {
    constexpr int kBits = 8 * sizeof(Value);
#ifdef __AVX512BW__
    if constexpr (kBits == 8) return Type(_mm256_maskz_mov_epi8(mask, __m256i(amount)));
    if constexpr (kBits == 16) return Type(_mm512_maskz_mov_epi16(mask, __m512i(amount)));
    if constexpr (kBits == 32)
      return Type(_mm512_maskz_mov_epi32(__mmask16(mask), __m512i(amount)));
    if constexpr (kBits == 64) return Type(_mm512_maskz_mov_epi64(__mmask8(mask), __m512i(amount)));
#else
    // Each lane gets the piece of the mask that holds its bit.
    Type pieces, bits{};
    for (int lane = 0; lane < kWidth; ++lane) bits[lane] = Value(Mask{1} << lane % kBits);
    if constexpr (kBits == 8) {
#ifdef __AVX2__
      constexpr long long kOnes = 0x0101010101010101;
      const __m256i sources = _mm256_setr_epi64x(0, kOnes, 2 * kOnes, 3 * kOnes);
      pieces = Type(_mm256_shuffle_epi8(_mm256_set1_epi32(int(mask)), sources));
#else
      typedef std::uint64_t Words __attribute__((vector_size(16)));
      constexpr std::uint64_t kOnes = 0x0101010101010101;
      pieces = Type(Words{(mask & 255) * kOnes, (mask >> 8 & 255) * kOnes});
#endif
    } else {
      pieces = Type{} + Value(mask);
    }
    return Type((pieces & bits) == bits) & amount;
#endif
  }
};
#else
template <class Value>
struct Register {
  using Type = Value;
  static constexpr int kWidth = 1;
  static Value get(Type part, int) { return part; }
  template <class Narrow>
  static Type widened(const Narrow* values) {
    return *values;
  }
  static Type where(Mask mask, Type amount) { return mask & 1 ? amount : Type{}; }
};
#endif

template <class Part>
Part larger(Part a, Part b) {
  return a > b ? a : b;
}

template <class Part>
Part smaller(Part a, Part b) {
  return a < b ? a : b;
}

template <class Value>
struct Lanes {
  using Part = typename Register<Value>::Type;
  static constexpr int kWidth = Register<Value>::kWidth;
  static constexpr int kParts = kLanes / kWidth;
  Part parts[kParts];

  template <class Make>
  static Lanes from(Make make) {
    Lanes made;
    for (int p = 0; p < kParts; ++p) made.parts[p] = Part(make(p));
    return made;
  }
  static Lanes all(Value value) {
    return from([&](int) { return Part{} + value; });
  }
  static Lanes where(Mask mask, Value value) { return all(value).only(mask); }
  template <class Narrow>
  static Lanes widened(const Lanes<Narrow>& narrow) {
    const Narrow* const values = reinterpret_cast<const Narrow*>(&narrow);
    return from([&](int p) { return Register<Value>::widened(values + p * kWidth); });
  }
  Value operator[](int lane) const {
    return Register<Value>::get(parts[lane / kWidth], lane % kWidth);
  }
  friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return a.parts[p] + b.parts[p]; });
  }
  friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return a.parts[p] - b.parts[p]; });
  }
  friend Lanes operator*(const Lanes& a, Value b) {
    return from([&](int p) { return a.parts[p] * b; });
  }
  friend Lanes max(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return larger(a.parts[p], b.parts[p]); });
  }
  friend Lanes min(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return smaller(a.parts[p], b.parts[p]); });
  }
  friend bool any_above(const Lanes& a, const Lanes& b) {
    Part excess{};
    for (int p = 0; p < kParts; ++p) excess |= larger(a.parts[p], b.parts[p]) ^ b.parts[p];
    return any_set(excess);
  }

  // Sets the lanes whose bit of `mask` is clear to 0.
  Lanes only(Mask mask) const {
    return from([&](int p) { return Register<Value>::where(mask >> p * kWidth, parts[p]); });
  }

  // The largest lane, or 0.
  Value largest() const {
    Part most = parts[0];
    for (int p = 1; p < kParts; ++p) most = larger(most, parts[p]);
    Value values[kWidth], found = 0;
    std::memcpy(values, &most, sizeof most);
    for (const Value value : values) found = value > found ? value : found;
    return found;
  }

  static bool any_set(Part flags) {
#if defined(__GNUC__) && defined(__AVX512BW__) && !defined(CERTLEARN_SCALAR_LANES)
    return _mm512_test_epi32_mask(__m512i(flags), __m512i(flags));
#else
    std::uint64_t words[(sizeof flags + 7) / 8] = {}, any = 0;
    std::memcpy(words, &flags, sizeof flags);
    for (const std::uint64_t word : words) any |= word;
    return any;
#endif
  }
};

// Calls `run` with a zero of the narrowest type that holds `max_value`.
template <class Run>
auto with_lanes_for(Cost max_value, Run run) {
  if (max_value <= INT16_MAX) return run(std::int16_t{});
  if (max_value <= INT32_MAX) return run(std::int32_t{});
  return run(std::int64_t{});
}

}  // namespace
}  // namespace certlearn::tree
