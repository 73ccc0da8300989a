// pairs.hpp: filling a matrix of pair counts, and reading every tree of depth two from it.
#pragma once
#include "tree/simd/lanes.hpp"

namespace certlearn::tree {
namespace {

template <class Value>
void count_pairs_in(const PairGrid grid, const Index* rows, Index count, int sign,
                    Lanes<Value>* matrix) {
  // One axis at a time over a block of rows, so that both stay in the nearest cache.
  constexpr Index kBlock = 256;
  for (Index begin = 0; begin < count; begin += kBlock) {
    const Index end = count - begin < kBlock ? count : begin + kBlock;
    for (Index axis = 0; axis < grid.axis_count; ++axis) {
      const std::size_t first = first_word(grid.first_bins[axis], axis), words = grid.words - first;
      const Index* const cells = grid.cells + std::size_t{axis} * grid.rows;
      auto amount = Lanes<Value>::all(Value(sign));
      for (Index i = begin; i < end; ++i) {
        const std::size_t row = rows[i];
        if (grid.weights) amount = Lanes<Value>::all(Value(sign * grid.weights[row]));
        Lanes<Value>* const counts = matrix + cells[row];
        const Mask* const masks = grid.masks + row * grid.words + first;
        for (std::size_t word = 0; word < words; ++word)
          counts[word] = counts[word] + amount.only(masks[word]);
      }
    }
  }
}

template <class Value>
class PairScorer {
  using PairLanes = Lanes<Value>;

 public:
  PairScorer(const PairGrid& grid, const void* matrix, const void* without)
      : grid_(grid),
        classes_(grid.classes),
        words_(grid.words),
        matrix_(static_cast<const PairLanes*>(matrix)),
        without_(static_cast<const PairLanes*>(without)),
        whole_(static_cast<PairLanes*>(grid.scratch)),
        then_(whole_ + classes_ * words_),
        class_weights_(then_ + classes_ * words_),
        lane_right_(class_weights_ + 2 * classes_) {}

  void run(BinScore* scores) {
    clear(whole_, classes_ * words_);
    clear(lane_right_, 2 * words_);
    for (Index bin = 0; bin < grid_.first_bins[1]; ++bin)
      add_bin(bin * classes_ * words_, 0, whole_);
    std::size_t cell = 0;
    for (Index axis = 0; axis < grid_.axis_count; ++axis) {
      const std::size_t first = first_word(grid_.first_bins[axis], axis);
      clear(then_, classes_ * words_);
      for (Index bin = grid_.first_bins[axis]; bin < grid_.first_bins[axis + 1]; ++bin) {
        if (!add_bin(cell, first, then_))
          scores[bin] = {{-1, -1}, {-1, -1}};
        else
          scores[bin] = classes_ == 2 ? score<2>(first, bin - axis) : score<0>(first, bin - axis);
        cell += classes_ * (words_ - first);
      }
    }
  }

 private:
  static void clear(PairLanes* counts, std::size_t size) {
    for (std::size_t cell = 0; cell < size; ++cell) counts[cell] = PairLanes::all(0);
  }

  Value weight_in(const PairLanes* counts, std::size_t label) const {
    return counts[(label + 1) * words_ - 1][kLanes - 1];
  }

  // Adds the bin that starts at `cell`. Returns whether it holds any row.
  bool add_bin(std::size_t cell, std::size_t first, PairLanes* sums) const {
    const std::size_t words = words_ - first;
    bool any = false;
    for (std::size_t label = 0; label < classes_; ++label, cell += words) {
      const PairLanes *const plus = matrix_ + cell, *const minus =
                                                        without_ ? without_ + cell : nullptr;
      if (plus[words - 1][kLanes - 1] == (minus ? minus[words - 1][kLanes - 1] : 0)) continue;
      any = true;
      PairLanes* const sum = sums + label * words_ + first;
      for (std::size_t word = 0; word < words; ++word)
        sum[word] = sum[word] + (minus ? plus[word] - minus[word] : plus[word]);
    }
    return any;
  }

  // A split and a lane make four leaves, each of which gets its heaviest class right. Either of
  // the two can be the root. So the earlier axes have left this split's stumps in its own lane.
  template <std::size_t kClasses>
  CERTLEARN_NOINLINE BinScore score(std::size_t first, std::size_t own_lane) const {
    const std::size_t classes = kClasses ? kClasses : classes_, words = words_;
    const PairLanes *const thens = then_, *const wholes = whole_;
    PairLanes *const class_weights = class_weights_, *const lane_right = lane_right_;
    Value weights[2] = {}, commonest[2] = {};
    for (std::size_t label = 0; label < classes; ++label) {
      const Value then = weight_in(thens, label);
      const Value sides[2] = {then, Value(weight_in(wholes, label) - then)};
      for (std::size_t side = 0; side < 2; ++side) {
        class_weights[2 * label + side] = PairLanes::all(sides[side]);
        weights[side] = Value(weights[side] + sides[side]);
        commonest[side] = sides[side] > commonest[side] ? sides[side] : commonest[side];
      }
    }
    // With every row on one side there is no split, and perhaps no lane. That scores a stump, on
    // this axis or a later one.
    const bool splits = weights[1] > 0;
    PairLanes then_right =
        PairLanes::all(splits ? lane_right[own_lane / kLanes * 2][own_lane % kLanes] : 0);
    PairLanes other_right =
        PairLanes::all(splits ? lane_right[own_lane / kLanes * 2 + 1][own_lane % kLanes] : 0);
    for (std::size_t word = first; word < words; ++word) {
      PairLanes then_in = thens[word], then_out = class_weights[0] - then_in;
      PairLanes other_in = wholes[word] - then_in, other_out = class_weights[1] - other_in;
      for (std::size_t label = 1, cell = word + words; label < classes; ++label, cell += words) {
        const PairLanes then = thens[cell], other = wholes[cell] - then;
        then_in = max(then_in, then);
        then_out = max(then_out, class_weights[2 * label] - then);
        other_in = max(other_in, other);
        other_out = max(other_out, class_weights[2 * label + 1] - other);
      }
      then_right = max(then_right, then_in + then_out);
      other_right = max(other_right, other_in + other_out);
      lane_right[2 * word] = max(lane_right[2 * word], then_in + other_in);
      lane_right[2 * word + 1] = max(lane_right[2 * word + 1], then_out + other_out);
    }
    return {{weights[0] - commonest[0], weights[1] - commonest[1]},
            {weights[0] - then_right.largest(), weights[1] - other_right.largest()}};
  }

  const PairGrid& grid_;
  const std::size_t classes_, words_;
  const PairLanes *const matrix_, *const without_;
  PairLanes *const whole_, *const then_, *const class_weights_;
  PairLanes* const lane_right_;  // By word, then side: the most that a stump gets right.
};

void count_pairs(const PairGrid& grid, const Index* rows, Index count, int sign, void* matrix) {
  with_lanes_for(grid.max_value, [&](auto zero) {
    count_pairs_in(grid, rows, count, sign, static_cast<Lanes<decltype(zero)>*>(matrix));
  });
}

void score_pairs(const PairGrid& grid, const void* matrix, const void* without, BinScore* scores) {
  with_lanes_for(grid.max_value,
                 [&](auto zero) { PairScorer<decltype(zero)>(grid, matrix, without).run(scores); });
}

}  // namespace
}  // namespace certlearn::tree
