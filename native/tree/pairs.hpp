// pairs.hpp: filling a tally of pair counts, and reading every tree of depth two from it.
// Included as lanes.hpp is.
#pragma once
#include "lanes.hpp"

namespace certlearn::tree {
namespace {

template <class Value>
void count_pairs_in(const Grid grid, const Index* rows, Index count, int sign,
                    Lanes<Value>* tally) {
  // One axis at a time over a block of rows, so that both stay in the nearest cache.
  constexpr Index kBlock = 128;
  const std::size_t words = grid.words;
  for (Index begin = 0; begin < count; begin += kBlock) {
    const Index end = count - begin < kBlock ? count : begin + kBlock;
    for (std::size_t axis = 0; axis < grid.axis_count; ++axis) {
      for (Index i = begin; i < end; ++i) {
        const std::size_t row = rows[i];
        const Value amount = Value(grid.weights ? sign * grid.weights[row] : sign);
        Lanes<Value>* const counts = tally + grid.cells[row * grid.axis_count + axis];
        const Mask* const masks = grid.masks + row * words;
        for (std::size_t word = 0; word < words; ++word)
          counts[word] = counts[word] + Lanes<Value>::where(masks[word], amount);
      }
    }
  }
}

template <class Value>
class PairScorer {
  using Counts = Lanes<Value>;

 public:
  PairScorer(const Grid& grid, const void* tally, const void* without)
      : grid_(grid),
        classes_(grid.classes),
        words_(grid.words),
        cells_(classes_ * words_),
        tally_(static_cast<const Counts*>(tally)),
        without_(static_cast<const Counts*>(without)),
        whole_(static_cast<Counts*>(grid.scratch)),
        then_(whole_ + cells_),
        class_weights_(then_ + cells_) {}

  void run(BinScore* scores) {
    clear(whole_);
    for (Index bin = 0; bin < grid_.first_bins[1]; ++bin) add_bin(bin, whole_);
    for (Index axis = 0; axis < grid_.axis_count; ++axis) {
      clear(then_);
      for (Index bin = grid_.first_bins[axis]; bin < grid_.first_bins[axis + 1]; ++bin)
        scores[bin] = add_bin(bin, then_) ? score() : BinScore{{-1, -1}, {-1, -1}};
    }
  }

 private:
  void clear(Counts* counts) const {
    for (std::size_t cell = 0; cell < cells_; ++cell) counts[cell] = Counts::all(0);
  }

  Value weight_in(const Counts* counts, std::size_t label) const {
    return counts[(label + 1) * words_ - 1][kLanes - 1];
  }

  // Returns whether the bin holds any row.
  bool add_bin(Index bin, Counts* sum) const {
    const Counts* const plus = tally_ + bin * cells_;
    const Counts* const minus = without_ ? without_ + bin * cells_ : nullptr;
    bool any = false;
    for (std::size_t label = 0, words = words_; label < classes_; ++label) {
      if (weight_in(plus, label) == (minus ? weight_in(minus, label) : 0)) continue;
      any = true;
      for (std::size_t cell = label * words; cell < (label + 1) * words; ++cell)
        sum[cell] = sum[cell] + (minus ? plus[cell] - minus[cell] : plus[cell]);
    }
    return any;
  }

  // A split and a lane make four leaves, each of which gets its heaviest class right.
  BinScore score() const {
    Value weights[2] = {}, commonest[2] = {};
    for (std::size_t label = 0; label < classes_; ++label) {
      const Value then = weight_in(then_, label);
      const Value sides[2] = {then, Value(weight_in(whole_, label) - then)};
      for (std::size_t side = 0; side < 2; ++side) {
        class_weights_[2 * label + side] = Counts::all(sides[side]);
        weights[side] = Value(weights[side] + sides[side]);
        commonest[side] = sides[side] > commonest[side] ? sides[side] : commonest[side];
      }
    }
    Counts then_right = Counts::all(0), otherwise_right = then_right;
    for (std::size_t word = 0; word < words_; ++word) {
      Counts then_in = Counts::all(0), then_out = then_in, other_in = then_in, other_out = then_in;
      for (std::size_t label = 0, cell = word; label < classes_; ++label, cell += words_) {
        const Counts then = then_[cell], other = whole_[cell] - then;
        then_in = max(then_in, then);
        then_out = max(then_out, class_weights_[2 * label] - then);
        other_in = max(other_in, other);
        other_out = max(other_out, class_weights_[2 * label + 1] - other);
      }
      then_right = max(then_right, then_in + then_out);
      otherwise_right = max(otherwise_right, other_in + other_out);
    }
    return {{weights[0] - commonest[0], weights[1] - commonest[1]},
            {weights[0] - then_right.largest(), weights[1] - otherwise_right.largest()}};
  }

  const Grid& grid_;
  const std::size_t classes_, words_, cells_;
  const Counts *const tally_, *const without_;
  Counts *const whole_, *const then_, *const class_weights_;
};

void count_pairs(const Grid& grid, const Index* rows, Index count, int sign, void* tally) {
  with_lanes_for(grid.reach, [&](auto zero) {
    count_pairs_in(grid, rows, count, sign, static_cast<Lanes<decltype(zero)>*>(tally));
  });
}

void score_pairs(const Grid& grid, const void* tally, const void* without, BinScore* scores) {
  with_lanes_for(grid.reach,
                 [&](auto zero) { PairScorer<decltype(zero)>(grid, tally, without).run(scores); });
}

}  // namespace
}  // namespace certlearn::tree
