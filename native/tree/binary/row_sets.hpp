// row_sets.hpp: sets of rows, one bit a row.
#pragma once
#include <vector>

#include "common/numbers.hpp"

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace certlearn::tree {

using Word = std::uint64_t;

inline Index lowest_bit(Word word) {
#ifdef _MSC_VER
  unsigned long bit;
  _BitScanForward64(&bit, word);
  return bit;
#else
  return Index(__builtin_ctzll(word));
#endif
}

// Calls `visit(row)` for each row of the set whose i-th word is `word_at(i)`.
template <class WordAt, class Visit>
void each_row(std::size_t words, WordAt word_at, Visit visit) {
  for (std::size_t i = 0; i < words; ++i)
    for (Word word = word_at(i); word != 0; word &= word - 1)
      visit(Index(64 * i) + lowest_bit(word));
}

inline void add_row(Word* set, Index row) { set[row / 64] |= Word{1} << row % 64; }

// Several sets over the same rows.
class RowSets {
 public:
  // Makes so many empty sets.
  void reset(std::size_t sets, Index rows) {
    words_ = (std::size_t{rows} + 63) / 64;
    bits_.assign(sets * words_, 0);
  }

  std::size_t words() const { return words_; }
  Word* operator[](std::size_t set) { return bits_.data() + set * words_; }
  const Word* operator[](std::size_t set) const { return bits_.data() + set * words_; }

  bool is_subset(std::size_t set, std::size_t of) const {
    for (std::size_t i = 0; i < words_; ++i)
      if ((*this)[set][i] & ~(*this)[of][i]) return false;
    return true;
  }

 private:
  std::size_t words_ = 0;
  std::vector<Word> bits_;
};

}  // namespace certlearn::tree
