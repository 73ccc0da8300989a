// lanes.hpp: `kLanes` whole numbers, in the widest registers that the compiler flags allow.
//
// Only kernels_*.cpp include this. All of it has internal linkage and it uses no template of the
// standard library, or the linker could hand an AVX-512 copy to a machine without it.
#pragma once
#include <cstring>

#include "kernels.hpp"

#ifdef __AVX512BW__
#include <immintrin.h>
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
  typedef Value Type __attribute__((vector_size(kRegisterBytes)));
  static constexpr int kWidth = kRegisterBytes / sizeof(Value);
  static Value get(const Type& part, int lane) { return part[lane]; }
  static Type lane_bits() {
    Type bits{};
    for (int lane = 0; lane < kWidth; ++lane) bits[lane] = Value(Mask{1} << lane);
    return bits;
  }
};
#else
template <class Value>
struct Register {
  using Type = Value;
  static constexpr int kWidth = 1;
  static Value get(Type part, int) { return part; }
  static Type lane_bits() { return 1; }
};
#endif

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
  Value operator[](int lane) const {
    return Register<Value>::get(parts[lane / kWidth], lane % kWidth);
  }
  friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return a.parts[p] + b.parts[p]; });
  }
  friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return a.parts[p] - b.parts[p]; });
  }
  friend Lanes max(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return larger(a.parts[p], b.parts[p]); });
  }
  friend Lanes min(const Lanes& a, const Lanes& b) {
    return from([&](int p) { return smaller(a.parts[p], b.parts[p]); });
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

  // Adds `amount` in the lanes whose bit of `mask` is set.
  void add_where(Mask mask, const Lanes& amount) {
    for (int p = 0; p < kParts; ++p)
      parts[p] = added_where(parts[p], mask >> p * kWidth, amount.parts[p]);
  }

 private:
  static Part larger(Part a, Part b) { return a > b ? a : b; }
  static Part smaller(Part a, Part b) { return a < b ? a : b; }

  static Part added_where(Part sum, Mask mask, Part amount) {
#if defined(__AVX512BW__) && !defined(CERTLEARN_SCALAR_LANES)
    const __m512i a = __m512i(sum), b = __m512i(amount);
    if constexpr (sizeof(Value) == 2) return Part(_mm512_mask_add_epi16(a, mask, a, b));
    if constexpr (sizeof(Value) == 4) return Part(_mm512_mask_add_epi32(a, __mmask16(mask), a, b));
    return Part(_mm512_mask_add_epi64(a, __mmask8(mask), a, b));
#else
    const Part bits = Register<Value>::lane_bits();
    return Part(sum + ((bits & Value(mask)) == bits ? amount : Part{}));
#endif
  }
};

// Calls `run` with a zero of the narrowest type that holds `reach`.
template <class Run>
auto with_lanes_for(Cost reach, Run run) {
  if (reach <= INT16_MAX) return run(std::int16_t{});
  if (reach <= INT32_MAX) return run(std::int32_t{});
  return run(std::int64_t{});
}

}  // namespace
}  // namespace certlearn::tree
