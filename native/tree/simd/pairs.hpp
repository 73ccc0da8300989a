// pairs.hpp: filling a matrix of pair counts, and reading every tree of depth two from it.
#pragma once
#include "tree/simd/lanes.hpp"

namespace certlearn::tree {
namespace {

// One lane of groups that lie side by side.
template <class Value>
Value lane_at(const void* groups, std::size_t lane) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(groups) + lane * sizeof value, sizeof value);
  return value;
}

// Counts `kWords` words from `first` on, so that a row's amounts stay in registers.
template <class Value, std::size_t kWords>
CERTLEARN_NOINLINE void count_words(const PairLayout layout, std::size_t first, const Index* rows,
                                    Index count, int sign, Lanes<Value>* matrix) {
  const std::size_t stride = std::size_t{layout.planes} * layout.words;
  // With several planes each pair is read only once, at the bin of its earlier feature.
  const std::size_t end = layout.planes == 1
                              ? layout.features
                              : smaller<std::size_t>(layout.features, (first + kWords) * kLanes);
  for (const Index* row = rows; row != rows + count; ++row) {
    const PairRow own = layout.rows[*row];
    const Mask* const masks = layout.masks + std::size_t{*row} * layout.words + first;
    Lanes<Value> amounts[kWords];
    for (std::size_t word = 0; word < kWords; ++word)
      amounts[word] = Lanes<Value>::where(masks[word], Value(sign * own.amount));
    Lanes<Value>* const plane = matrix + std::size_t{own.plane} * layout.words + first;
    const auto add_to = [&](Lanes<Value>* counts) {
      for (std::size_t word = 0; word < kWords; ++word) counts[word] = counts[word] + amounts[word];
    };
    add_to(plane + layout.features * stride);
    for (const std::uint16_t* bin = layout.bins + own.first_bin; *bin < end; ++bin)
      add_to(plane + *bin * stride);
  }
}

// The first word of the pass that counts this word. A pass over the rows costs nearly as much for
// one word as for four, so the last takes up to six.
std::size_t pass_of(std::size_t word, std::size_t words) {
  return smaller(word, larger<std::size_t>(words, 3) - 3) / 4 * 4;
}

void count_pairs(const PairLayout& layout, const Index* rows, Index count, int sign, void* matrix) {
  with_lanes_for(layout.max_value, [&](auto zero) {
    using Value = decltype(zero);
    auto* const counts = static_cast<Lanes<Value>*>(matrix);
    constexpr decltype(&count_words<Value, 1>) kPasses[] = {
        count_words<Value, 1>, count_words<Value, 2>, count_words<Value, 3>,
        count_words<Value, 4>, count_words<Value, 5>, count_words<Value, 6>};
    for (std::size_t first = 0, width; first < layout.words; first += width) {
      width = first == pass_of(layout.words - 1, layout.words) ? layout.words - first : 4;
      kPasses[width - 1](layout, first, rows, count, sign, counts);
    }
  });
}

void tally_pairs(const PairLayout& layout, const Index* rows, Index count, int sign, void* tallies,
                 void* matrix) {
  with_lanes_for(layout.max_value, [&](auto zero) {
    using Value = decltype(zero);
    const std::size_t features = layout.features, planes = layout.planes;
    const std::size_t lanes = std::size_t{layout.words} * kLanes, lists = (features + 1) * planes;
    auto* const by_bins = static_cast<Value*>(std::memset(tallies, 0, lists * lanes * sizeof zero));
    for (const Index* row = rows; row != rows + count; ++row) {
      const PairRow own = layout.rows[*row];
      const std::uint16_t *const begin = layout.bins + own.first_bin, *end = begin;
      while (*end++ != features) continue;
      const auto amount = Value(sign * own.amount);
      for (const std::uint16_t* bin = begin; bin != end; ++bin) {
        Value* const list = by_bins + (*bin * planes + own.plane) * lanes;
        for (const std::uint16_t* other = bin; other != end; ++other) list[*other] += amount;
      }
    }
    const unsigned char* const starts_chain = layout.starts_chain;
    // A pair was tallied at its earlier bin only, so the later bins are summed first.
    for (std::size_t i = lists; i-- > 0;) {
      const std::size_t bin = i / planes;
      Value *const list = by_bins + i * lanes, sum = 0;
      const Value* const mirrored = by_bins + i % planes * lanes + bin;
      for (std::size_t lane = 0; lane < bin; ++lane) list[lane] = mirrored[lane * planes * lanes];
      for (std::size_t lane = 0; lane < features; ++lane)
        list[lane] = sum = Value((starts_chain[lane] ? 0 : sum) + list[lane]);
      // The words that `count_pairs` leaves at 0 stay so, or its counts would not undo these.
      std::size_t word = planes == 1 || bin == features ? 0 : pass_of(bin / kLanes, layout.words);
      for (Lanes<Value> group; word < layout.words; ++word) {
        std::memcpy(&group, list + word * kLanes, sizeof group);
        Lanes<Value>& counts = static_cast<Lanes<Value>*>(matrix)[i * layout.words + word];
        counts = counts + group;
      }
    }
  });
}

void subtract_pairs(const PairLayout& layout, const void* matrix, const void* without, void* rest) {
  const std::size_t groups = std::size_t{layout.features + 1} * layout.planes * layout.words;
  with_lanes_for(layout.max_value, [=](auto zero) {
    using Group = Lanes<decltype(zero)>;
    for (std::size_t i = 0; i < groups; ++i)
      static_cast<Group*>(rest)[i] =
          static_cast<const Group*>(matrix)[i] - static_cast<const Group*>(without)[i];
  });
}

// A pair is the sum of the later feature's lane over the earlier one's bins.
void read_pairs(const PairLayout& layout, const void* matrix, const void* without, Index root,
                Cost* amounts) {
  with_lanes_for(layout.max_value, [&](auto zero) {
    using Amount = decltype(zero);
    const std::size_t planes = layout.planes, lanes = std::size_t{layout.words} * kLanes;
    for (Index feature = 0; feature < layout.features; ++feature)
      for (std::size_t plane = 0; plane < planes; ++plane) {
        Cost sum = 0;
        Index bin = smaller(feature, root);
        do {
          const std::size_t i = (bin * planes + plane) * lanes + larger(feature, root);
          sum += lane_at<Amount>(matrix, i) - (without ? lane_at<Amount>(without, i) : 0);
        } while (!layout.starts_chain[bin--]);
        *amounts++ = sum;
      }
  });
}

// Finds the best leaf and stump on each side of every feature, and from those the best trees.
template <class Value>
class PairScorer {
  using PairLanes = Lanes<Value>;

 public:
  PairScorer(const PairLayout& layout, const void* matrix, const void* without)
      : layout_(layout),
        words_(layout.words),
        matrix_(static_cast<const PairLanes*>(matrix)),
        without_(static_cast<const PairLanes*>(without)),
        leaf_in_(reinterpret_cast<PairLanes*>(layout.scratch)),
        leaf_out_(leaf_in_ + words_),
        stump_in_(leaf_out_ + words_),
        stump_out_(stump_in_ + words_),
        inside_(stump_out_ + words_),
        cut_costs_(inside_ + layout.planes * words_),
        rest_(cut_costs_ + words_) {}

  void run(PairScores& scores) {
    const std::size_t size = layout_.planes * words_;
    for (std::size_t i = 0; i < size; ++i) inside_[i] = at(layout_.features * size + i);
    for (std::size_t lane = 0; layout_.cut_costs && lane < words_ * kLanes; ++lane)
      set(cut_costs_, lane, Value(layout_.cut_costs[lane]));

    if (layout_.planes > 1)
      layout_.cut_costs ? many_classes<true>(false) : many_classes<false>(!scores.by_lane);
    else if (layout_.cut_costs)
      without_ ? two_classes<true, true>() : two_classes<true, false>();
    else
      without_ ? two_classes<false, true>() : two_classes<false, false>();

    // A lane past the features holds every row or none. Its trees are no better than real ones.
    PairLanes one = zero(), two = zero(), three = zero();
    for (std::size_t word = 0; word < words_; ++word) {
      const PairLanes cost = layout_.cut_costs ? cut_costs_[word] : zero();
      const PairLanes leaf = leaf_in_[word] - cost, stump = stump_in_[word] - cost;
      one = max(one, leaf + leaf_out_[word]);
      two = max(two, max(leaf + stump_out_[word], stump + leaf_out_[word]));
      three = max(three, stump + stump_out_[word]);
    }
    scores.best[0] = get(leaf_in_, layout_.features);
    scores.best[1] = one.largest(), scores.best[2] = two.largest();
    scores.best[3] = three.largest();
    // The lists lie side by side, in the order that `by_lane` wants.
    for (std::size_t i = 0; scores.by_lane && i < (4 * words_ + size) * kLanes; ++i)
      scores.by_lane[i] = get(leaf_in_, i);
  }

 private:
  static PairLanes zero() { return PairLanes::all(0); }
  static Value get(const PairLanes* lanes, std::size_t lane) { return lane_at<Value>(lanes, lane); }
  static void set(PairLanes* lanes, std::size_t lane, Value value) {
    std::memcpy(reinterpret_cast<char*>(lanes) + lane * sizeof value, &value, sizeof value);
  }
  PairLanes at(std::size_t i) const { return without_ ? matrix_[i] - without_[i] : matrix_[i]; }

  // A leaf scores the size of its signed sum. A stump that cuts m out of a sum s scores
  // |m| + |s - m|, which is the larger of |s| and |2m - s|. So only the least and the greatest m
  // matter. Each lane is a root, and the loop runs over the features that may follow it.
  template <bool kCutCosts, bool kWithout>
  CERTLEARN_NOINLINE void two_classes() const {
    const std::size_t words = words_, features = layout_.features;
    const unsigned char* const starts_chain = layout_.starts_chain;
    const PairLanes *const matrix = matrix_, *const without = without_, *const inside = inside_;
    for (std::size_t word = 0; word < words; ++word) {
      PairLanes in = zero(), most_in = in, least_in = in, most_out = in, least_out = in;
      for (std::size_t feature = 0, i = word; feature < features; ++feature, i += words) {
        if (starts_chain[feature]) in = zero();
        in = in + (kWithout ? matrix[i] - without[i] : matrix[i]);
        const PairLanes out = PairLanes::all(get(inside, feature)) - in;
        const PairLanes cost = PairLanes::all(kCutCosts ? get(cut_costs_, feature) / 2 : 0);
        most_in = max(most_in, in - cost), least_in = min(least_in, in + cost);
        most_out = max(most_out, out - cost), least_out = min(least_out, out + cost);
      }
      const auto score = [](PairLanes sum, PairLanes most, PairLanes least, PairLanes& leaf) {
        leaf = max(sum, zero() - sum);
        return max(most - sum + most, sum - least - least);  // m = 0 gives the leaf.
      };
      const PairLanes outside = PairLanes::all(get(inside, features)) - inside[word];
      stump_in_[word] = score(inside[word], most_in, least_in, leaf_in_[word]);
      stump_out_[word] = score(outside, most_out, least_out, leaf_out_[word]);
    }
  }

  // A feature and a lane make four leaves, each of which gets its heaviest class right. Either of
  // the two can be the root, so each pair is visited once. `skip_repeats` passes over a feature
  // whose bin is empty. That leaves its own lane too low, but the best trees as they are.
  template <bool kCutCosts>
  CERTLEARN_NOINLINE void many_classes(bool skip_repeats) const {
    const std::size_t words = words_, features = layout_.features, planes = layout_.planes;
    PairLanes *const own_in = rest_, *const own_out = own_in + words;
    PairLanes *const running = own_out + words, *const sides = running + planes * words;
    Index* const present = reinterpret_cast<Index*>(sides + 2 * planes);
    std::size_t classes = 0;
    for (std::size_t word = 0; word < words; ++word)
      leaf_in_[word] = leaf_out_[word] = own_in[word] = own_out[word] = zero();
    for (Index plane = 0; plane < planes; ++plane) {
      const PairLanes* const inside = inside_ + plane * words;
      const Value total = get(inside, features);
      if (total == 0) continue;
      present[classes++] = plane;
      for (std::size_t word = 0; word < words; ++word) {
        leaf_in_[word] = max(leaf_in_[word], inside[word]);
        leaf_out_[word] = max(leaf_out_[word], PairLanes::all(total) - inside[word]);
      }
    }
    for (std::size_t word = 0; word < words; ++word)
      stump_in_[word] = leaf_in_[word], stump_out_[word] = leaf_out_[word];

    for (std::size_t feature = 0; feature < features; ++feature) {
      const std::size_t first = feature / kLanes;
      const bool starts = layout_.starts_chain[feature];
      bool repeats = true;
      for (std::size_t k = 0; k < classes; ++k) {
        const PairLanes* const inside = inside_ + present[k] * words;
        const Value in = get(inside, feature);
        sides[2 * k] = PairLanes::all(in);
        sides[2 * k + 1] = PairLanes::all(Value(get(inside, features) - in));
        PairLanes* const sums = running + k * words;
        for (std::size_t word = first; starts && word < words; ++word) sums[word] = zero();
        if (in == (starts ? 0 : get(inside, feature - 1))) continue;
        repeats = false;
        const std::size_t bin = (feature * planes + present[k]) * words;
        for (std::size_t word = first; word < words; ++word)
          sums[word] = sums[word] + at(bin + word);
      }
      if (repeats && skip_repeats) continue;

      PairLanes best_in = zero(), best_out = zero();
      const PairLanes own_cost = PairLanes::all(kCutCosts ? get(cut_costs_, feature) : 0);
      for (std::size_t word = first; word < words; ++word) {
        PairLanes both = zero(), feature_only = both, lane_only = both, neither = both;
        for (std::size_t k = 0; k < classes; ++k) {
          const PairLanes in = running[k * words + word];
          const PairLanes out = inside_[present[k] * words + word] - in;
          both = max(both, in), feature_only = max(feature_only, sides[2 * k] - in);
          lane_only = max(lane_only, out), neither = max(neither, sides[2 * k + 1] - out);
        }
        const PairLanes lane_cost = kCutCosts ? cut_costs_[word] : zero();
        best_in = max(best_in, both + feature_only - lane_cost);
        best_out = max(best_out, lane_only + neither - lane_cost);
        stump_in_[word] = max(stump_in_[word], both + lane_only - own_cost);
        stump_out_[word] = max(stump_out_[word], feature_only + neither - own_cost);
      }
      set(own_in, feature, best_in.largest()), set(own_out, feature, best_out.largest());
    }
    for (std::size_t word = 0; word < words; ++word) {
      stump_in_[word] = max(stump_in_[word], own_in[word]);
      stump_out_[word] = max(stump_out_[word], own_out[word]);
    }
  }

  const PairLayout& layout_;
  const std::size_t words_;
  const PairLanes *const matrix_, *const without_;
  PairLanes *const leaf_in_, *const leaf_out_, *const stump_in_, *const stump_out_;  // Scores.
  PairLanes* const inside_;  // By plane: the amount of the rows that have each feature.
  PairLanes *const cut_costs_, *const rest_;
};

void score_pairs(const PairLayout& layout, const void* matrix, const void* without,
                 PairScores& scores) {
  with_lanes_for(layout.max_value, [&](auto zero) {
    PairScorer<decltype(zero)>(layout, matrix, without).run(scores);
  });
}

}  // namespace
}  // namespace certlearn::tree
