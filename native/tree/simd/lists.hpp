// lists.hpp: picking entries out of lists without a branch.
#pragma once
#include "tree/simd/kernels.hpp"

#ifdef __AVX512BW__
#include <immintrin.h>
#endif

namespace certlearn::tree {
namespace {

void filter(const Index* rows, const Index* ranks, Index count, const Index* renumbered,
            Index* kept_rows, Index* kept_ranks) {
  std::size_t i = 0, kept = 0;
#ifdef __AVX512BW__
  const __m512i dropped = _mm512_set1_epi32(-1);
  for (; i + 16 <= count; i += 16) {
    const __m512i row =
        _mm512_mask_i32gather_epi32(dropped, 0xffff, _mm512_loadu_si512(rows + i), renumbered, 4);
    const __m512i rank = _mm512_loadu_si512(ranks + i);
    const __mmask16 keep = _mm512_cmpneq_epi32_mask(row, dropped);
    _mm512_storeu_si512(kept_rows + kept, _mm512_maskz_compress_epi32(keep, row));
    _mm512_storeu_si512(kept_ranks + kept, _mm512_maskz_compress_epi32(keep, rank));
    kept += std::size_t(__builtin_popcount(keep));
  }
#endif
  for (; i < count; ++i) {
    const Index row = renumbered[rows[i]];
    kept_rows[kept] = row;
    kept_ranks[kept] = ranks[i];
    kept += row != kDropped;
  }
}

void flag_mistakes(const FlatTree& job, const Index* expected, Index count,
                   unsigned char* __restrict flags) {
  const FlatTree tree = job;
  for (std::size_t row = 0; row < count; ++row) {
    const auto passes = [row](const RankTest& test) {  // All ones, or none.
      return Index{0} -
             Index((test.ranks[row] - test.first <= test.more) | (test.ranks[row] < test.missing));
    };
    const auto choose = [](Index passed, Index then, Index otherwise) {
      return (passed & then) | (~passed & otherwise);
    };
    const Index label =
        choose(passes(tree.root), choose(passes(tree.below[0]), tree.labels[0], tree.labels[1]),
               choose(passes(tree.below[1]), tree.labels[2], tree.labels[3]));
    const Index reaches = passes(tree.cut) ^ (Index(tree.side_passes) - 1);
    flags[row] = static_cast<unsigned char>(reaches & Index(label != expected[row]) &
                                            Index(expected[row] != kDropped));
  }
}

Index flagged(const unsigned char* flags, Index count, Index* positions) {
  Index i = 0, found = 0;
#ifdef __AVX512BW__
  __m512i position = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (; i + 16 <= count; i += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + i));
    const __mmask16 keep = __mmask16(_mm_movemask_epi8(_mm_slli_epi16(bytes, 7)));
    _mm512_storeu_si512(positions + found, _mm512_maskz_compress_epi32(keep, position));
    found += Index(__builtin_popcount(keep));
    position = _mm512_add_epi32(position, _mm512_set1_epi32(16));
  }
#endif
  for (; i < count; ++i) {
    positions[found] = i;
    found += flags[i];
  }
  return found;
}

}  // namespace
}  // namespace certlearn::tree
