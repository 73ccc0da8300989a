// counts.hpp: which rows each lane holds, and how much they weigh in each block of each axis.
#pragma once
#include "tree/simd/lanes.hpp"

namespace certlearn::tree {
namespace {

void mask_blocks(const BlockTest* tests, Index rows, Mask* masks) {
  for (std::size_t begin = 0; begin < rows; begin += kRowsAtOnce) {
    // Bytes first: a register holds four times as many of them as it holds masks.
    unsigned char bytes[kLanes / 8][kRowsAtOnce];
    for (int byte = 0; byte < kLanes / 8; ++byte) {
      const BlockTest* const eight = tests + 8 * byte;
      for (std::size_t i = 0; i < kRowsAtOnce; ++i) {
        unsigned char bits = 0;
        for (int bit = 0; bit < 8; ++bit)
          bits |= eight[bit].numbers[begin + i] < eight[bit].below ? 1 << bit : 0;
        bytes[byte][i] = bits;
      }
    }
    for (std::size_t i = 0; i < kRowsAtOnce; ++i)
      masks[begin + i] = Mask{bytes[0][i]} | Mask{bytes[1][i]} << 8 | Mask{bytes[2][i]} << 16 |
                         Mask{bytes[3][i]} << 24;
  }
}

// An axis of numbers, and room for its weights before each block and after the last: by class,
// then by block.
template <class Value>
struct CountedAxis {
  const SweptAxis* axis;
  Lanes<Value>* before;

  Lanes<Value>* of(Index label) const { return before + std::size_t{label} * stride(); }
  std::size_t stride() const { return std::size_t{axis->block_count} + 1; }
};

// Counts in bins of `Narrow` lanes, and hands the counts over in lanes of `Value`. Rows are read
// in the order in which they are stored. Bytes must be wide enough for any whole block; 16 bits
// are emptied often enough; with weights, `Narrow` is `Value`.
template <class Value, class Narrow, bool kWeighted>
class BlockCounter {
  static constexpr Index kMostRows = kWeighted || sizeof(Narrow) == 1 ? ~Index{0} : INT16_MAX;
  static constexpr std::size_t kStride = kMostBlocks + 2;

 public:
  BlockCounter(const Sweep& job, void* bins)
      : job_(job), bins_(static_cast<Lanes<Narrow>*>(bins)) {}

  void count(const CountedAxis<Value>* axes, std::size_t how_many) const {
    static_assert(kAxesAtOnce == 4);
    if (how_many == 4) count<4>(axes);
    if (how_many == 3) count<3>(axes);
    if (how_many == 2) count<2>(axes);
    if (how_many == 1) count<1>(axes);
  }

 private:
  template <std::size_t kAxes>
  void count(const CountedAxis<Value>* axes) const {
    for (std::size_t a = 0; a < kAxes; ++a)
      for (Index block = 0; block < axes[a].axis->block_count; ++block)
        bins_[a * kStride + block] = Lanes<Narrow>::all(0);
    for (Index label = 0, begin = 0; label < job_.classes; ++label)
      for (bool first = true; begin < job_.class_ends[label]; first = false) {
        const Index left = job_.class_ends[label] - begin;
        const Index end = begin + (left < kMostRows ? left : kMostRows);
        add_rows<kAxes>(axes, begin, end);
        for (std::size_t a = 0; a < kAxes; ++a)
          hand_over(bins_ + a * kStride, axes[a].axis->block_count, axes[a].of(label), first);
        begin = end;
      }
  }

  // Several axes at once: they share the work on the mask, and a run of rows in one block of one
  // axis would wait on its own stores.
  template <std::size_t kAxes>
  CERTLEARN_NOINLINE void add_rows(const CountedAxis<Value>* axes, std::size_t begin,
                                   std::size_t end) const {
    const BlockNumber* numbers[kAxes];
    for (std::size_t a = 0; a < kAxes; ++a) numbers[a] = axes[a].axis->numbers;
    const Mask* const masks = job_.masks;
    const Cost* const weights = job_.weights;
    Lanes<Narrow>* const bins = bins_;
    for (std::size_t row = begin; row < end; ++row) {
      const auto inside = Lanes<Narrow>::where(masks[row], kWeighted ? Narrow(weights[row]) : 1);
      Lanes<Narrow>* places[kAxes];
      for (std::size_t a = 0; a < kAxes; ++a) places[a] = bins + numbers[a][row];
      for (std::size_t a = 0; a < kAxes; ++a)
        places[a][a * kStride] = places[a][a * kStride] + inside;
    }
  }

  // Leaves the bins empty.
  void hand_over(Lanes<Narrow>* bins, Index blocks, Lanes<Value>* before, bool first) const {
    const Value scale = Value(job_.scale);
    auto sum = before[0] = Lanes<Value>::all(0);
    for (Index block = 0; block < blocks; ++block) {
      sum = sum + Lanes<Value>::widened(bins[block]);
      bins[block] = Lanes<Narrow>::all(0);
      const Lanes<Value> scaled = scale == 1 ? sum : sum * scale;
      before[block + 1] = first ? scaled : before[block + 1] + scaled;
    }
  }

  const Sweep& job_;
  Lanes<Narrow>* const bins_;
};

}  // namespace
}  // namespace certlearn::tree
