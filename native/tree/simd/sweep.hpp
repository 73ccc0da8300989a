// sweep.hpp: the best stump on each side of many splits at once.
//
// Counting each lane's rows block by block is quick, and scores the cuts between blocks. It also
// bounds the cuts inside a block, so only the few blocks that might hold a better one are walked.
#pragma once
#include "tree/simd/counts.hpp"

namespace certlearn::tree {
namespace {

template <class Value>
class Sweeper {
  using Counts = Lanes<Value>;
  static constexpr Value kLargest = std::numeric_limits<Value>::max();

  // A count for the rows inside each lane, and one for the rows outside.
  struct Sides {
    Counts in, out;

    friend Sides operator+(const Sides& a, const Sides& b) { return {a.in + b.in, a.out + b.out}; }
    friend Sides operator-(const Sides& a, const Sides& b) { return {a.in - b.in, a.out - b.out}; }
    friend Sides operator-(const Sides& a, Value b) {
      return {a.in - Counts::all(b), a.out - Counts::all(b)};
    }
    friend Sides max(const Sides& a, const Sides& b) {
      return {max(a.in, b.in), max(a.out, b.out)};
    }
  };

 public:
  explicit Sweeper(const Sweep& job) : job_(job) {
    totals_ = reinterpret_cast<Sides*>(job.scratch);
    seen_ = totals_ + job.classes;
    extra_ = seen_ + job.classes;
    right_ = extra_ + job.classes;
    uppers_ = right_ + job.axis_count;
    before_ = reinterpret_cast<Counts*>(uppers_ + job.batch_blocks);
    bins_ = before_ + (job.batch_blocks + kAxesInBatch) * job.classes;
  }

  Index best_axis(int lane, bool outside) const {
    const auto right = [&](Index a) { return (outside ? right_[a].out : right_[a].in)[lane]; };
    Index best = 0;
    for (Index a = 1; a < job_.axis_count; ++a) best = right(a) > right(best) ? a : best;
    return best;
  }

  void run(SweepScores& scores) {
    scores.walked = 0;
    Sides right = none();
    for (Index first = 0; first < job_.axis_count; first += kAxesInBatch) {
      const Span batch{
          first, job_.axis_count - first < kAxesInBatch ? job_.axis_count : first + kAxesInBatch};
      if (!bound_numbers(batch) && first == 0) count_classes();
      for (Index a = batch.begin; a < batch.end; ++a) {
        if (const SweptAxis& axis = job_.axes[a]; axis.categorical) {
          right_[a] = job_.weights ? sweep_categories<true>(axis) : sweep_categories<false>(axis);
          scores.walked += job_.rows / 8;
        }
        right = max(right, right_[a]);
      }
      scores.walked += walk_open_blocks(batch, right);
    }

    Sides whole = none(), commonest = none();
    for (Index label = 0; label < job_.classes; ++label) {
      whole = whole + totals_[label];
      commonest = max(commonest, totals_[label]);
    }
    right = max(right, commonest);
    write(whole.in - commonest.in, scores.leaf[0]);
    write(whole.out - commonest.out, scores.leaf[1]);
    write(whole.in - right.in, scores.stump[0]);
    write(whole.out - right.out, scores.stump[1]);
  }

 private:
  static void write(const Counts& counts, Cost* costs) {
    Value values[kLanes];
    std::memcpy(values, &counts, sizeof values);
    for (int lane = 0; lane < kLanes; ++lane) costs[lane] = values[lane];
  }
  static Sides none() { return {Counts::all(0), Counts::all(0)}; }
  static Sides sides_of(const Counts& in) { return {in, Counts::all(in[kFullLane]) - in}; }
  Value weight_of(Index row) const {
    return Value(job_.weights ? job_.weights[row] * job_.scale : job_.scale);
  }

  void count_classes() {
    for (Index label = 0, row = 0; label < job_.classes; ++label) {
      Counts in = Counts::all(0);
      for (; row < job_.class_ends[label]; ++row)
        in = in + Counts::where(job_.masks[row], weight_of(row));
      totals_[label] = sides_of(in);
    }
  }

  // Counts and bounds the blocks of a batch, and fills `totals_`. Returns whether the batch has any
  // axis of numbers.
  bool bound_numbers(Span batch) {
    Counts* before = before_;
    Sides* uppers = uppers_;
    for (Index next = batch.begin; next < batch.end;) {
      CountedAxis<Value> group[kAxesAtOnce];
      std::size_t size = 0;
      for (; size < kAxesAtOnce && next < batch.end; ++next) {
        if (job_.axes[next].categorical) continue;
        group[size] = {job_.axes + next, before};
        before = group[size++].of(job_.classes);
      }
      if (job_.weights)
        BlockCounter<Value, Value, true>(job_, bins_).count(group, size);
      else if (job_.longest_block <= kShortBlock)
        BlockCounter<Value, std::uint8_t, false>(job_, bins_).count(group, size);
      else
        BlockCounter<Value, std::int16_t, false>(job_, bins_).count(group, size);
      for (const CountedAxis<Value>* counted = group; counted != group + size; ++counted) {
        for (Index label = 0; uppers == uppers_ && label < job_.classes; ++label)
          totals_[label] = sides_of(counted->of(label)[counted->axis->block_count]);
        right_[counted->axis - job_.axes] =
            job_.classes == 2 ? bound<2>(*counted, uppers) : bound<0>(*counted, uppers);
        uppers += counted->axis->block_count;
      }
    }
    return uppers != uppers_;
  }

  // Returns the best of the cuts between blocks, and writes an upper bound on the weight that a cut
  // inside each gets right. A stump that beats a leaf answers one class before its cut and another
  // after. At best it gets the first right up to the end of the block, and the second from its
  // beginning.
  template <Index kClasses>
  CERTLEARN_NOINLINE Sides bound(const CountedAxis<Value>& counted,
                                 Sides* __restrict uppers) const {
    const Index classes = kClasses ? kClasses : job_.classes;
    const Block* const blocks = counted.axis->blocks;
    const std::size_t count = counted.axis->block_count, stride = counted.stride();
    const bool has_cut_costs = counted.axis->cut_costs;
    const Sides totals[2] = {totals_[0], totals_[classes > 1]};
    Sides right = none(), most_before = none();
    Value edge_cut_cost = 0;
    for (std::size_t block = 0; block < count; ++block) {
      const Counts* before = counted.before + block;
      Sides most_until = sides_of(before[1]), most_from = totals[0] - sides_of(before[0]);
      Sides upper = none();
      for (Index label = 1; label < classes; ++label) {
        before += stride;
        const Sides until = sides_of(before[1]),
                    from = (kClasses == 2 ? totals[1] : totals_[label]) - sides_of(before[0]);
        upper = max(upper, max(most_until + from, until + most_from));
        most_until = max(most_until, until);
        most_from = max(most_from, from);
      }
      uppers[block] = has_cut_costs ? upper - Value(blocks[block].inner_cut_cost) : upper;
      right = max(right, most_before + most_from - edge_cut_cost);
      edge_cut_cost = Value(blocks[block].end_cut_cost);
      most_before = most_until;
    }
    return right;
  }

  // Returns the number of rows walked.
  std::size_t walk_open_blocks(Span batch, Sides& best) {
    std::size_t walked = 0;
    Sides right = best;
    const bool plain = !job_.weights && !job_.axes[0].cut_costs;
    const Sides* upper = uppers_;
    CountedAxis<Value> counted{job_.axes + batch.begin, before_};
    for (Index a = batch.begin; a < batch.end; ++a, ++counted.axis) {
      if (counted.axis->categorical) continue;
      const Block* const blocks = counted.axis->blocks;
      for (Index block = 0; block < counted.axis->block_count; ++block, ++upper) {
        // No cut inside the block can beat what every lane already has, on either side.
        if (!(any_above(upper->in, right.in) | any_above(upper->out, right.out))) continue;
        if (!blocks[block].has_cuts) continue;
        const Index begin = block ? blocks[block - 1].end : 0, end = blocks[block].end;
        const Sides found = plain ? walk<true>(counted, block, begin, end)
                                  : walk<false>(counted, block, begin, end);
        right_[a] = max(right_[a], found);
        right = max(right, found);
        walked += end - begin;
      }
      counted.before = counted.of(job_.classes);
    }
    best = right;
    return walked;
  }

  // The cost of the cheapest cut after a position (not the last). Prohibitive between equal values.
  template <bool kPlain>
  Value cut_cost_after(const SweptAxis& axis, std::size_t position) const {
    const Index above = axis.ranks[position + 1];
    Index threshold = axis.ranks[position];
    if (kPlain || !axis.cut_costs || threshold == above)
      return Value((threshold == above) * kLargest);
    while (axis.next_cheaper[threshold] < above) threshold = axis.next_cheaper[threshold];
    return Value(axis.cut_costs[threshold] < job_.max_value ? axis.cut_costs[threshold]
                                                            : job_.max_value);
  }

  // The best of the cuts inside a block. Plain is without weights and cut costs.
  template <bool kPlain>
  Sides walk(const CountedAxis<Value>& counted, Index block, Index begin, Index end) const {
    return job_.classes == 2 ? walk_two_classes<kPlain>(counted, block, begin, end)
                             : walk_many_classes<kPlain>(counted, block, begin, end);
  }

  // `rising` is what a stump gets right that answers class 0 and then 1. The other gets the rest.
  template <bool kPlain>
  CERTLEARN_NOINLINE Sides walk_two_classes(const CountedAxis<Value>& counted, Index block,
                                            std::size_t begin, std::size_t end) const {
    const SweptAxis axis = *counted.axis;
    const Mask* const masks = job_.masks;
    const Sides whole = totals_[0] + totals_[1];
    const Index second = job_.class_ends[0];
    const Counts signs[2] = {Counts::all(Value(-1)), Counts::all(1)};
    Sides rising = sides_of(counted.of(0)[block]) + (totals_[1] - sides_of(counted.of(1)[block]));
    Sides right = none();
    for (std::size_t i = begin; i + 1 < end; ++i) {
      const Index row = axis.rows[i];
      const Counts step = kPlain ? signs[row < second] : signs[row < second] * weight_of(row);
      const Counts in = step.only(masks[row]);
      rising = rising + Sides{in, step - in};
      right = max(right, max(rising, whole - rising) - cut_cost_after<kPlain>(axis, i));
    }
    return right;
  }

  // `ending[y]` is the most weight that a stump answering y after its cut gets right so far. It
  // either goes on with y, or cuts at an earlier row, where the best single answer had `banked`.
  // So a row costs the same for any number of classes.
  template <bool kPlain>
  CERTLEARN_NOINLINE Sides walk_many_classes(const CountedAxis<Value>& counted, Index block,
                                             std::size_t begin, std::size_t end) const {
    const SweptAxis axis = *counted.axis;
    const Mask* const masks = job_.masks;
    const Index* const labels = job_.labels;
    Sides *const seen = seen_, *const ending = extra_;
    Sides leading = none(), banked = none();
    for (Index label = 0; label < job_.classes; ++label) {
      const Sides count = sides_of(counted.of(label)[block]);
      seen[label] = count;
      ending[label] = count;
      leading = max(leading, count);
    }
    for (std::size_t i = begin; i + 1 < end; ++i) {
      const Index row = axis.rows[i], label = labels[row];
      const Counts step = Counts::all(kPlain ? Value{1} : weight_of(row)),
                   in = step.only(masks[row]);
      const Sides added{in, step - in}, count = seen[label] + added;
      ending[label] = max(ending[label], banked) + added;
      seen[label] = count;
      leading = max(leading, count);
      banked = max(banked, leading - cut_cost_after<kPlain>(axis, i));
    }
    Sides right = none();
    for (Index label = 0; label < job_.classes; ++label)
      right = max(right, max(ending[label], banked) + (totals_[label] - seen[label]));
    return right;
  }

  // One category against the rest, for each in turn. A category's rows come class by class.
  template <bool kWeighted>
  CERTLEARN_NOINLINE Sides sweep_categories(const SweptAxis& axis) const {
    const Index* const rows = axis.rows;
    const Mask* const masks = job_.masks;
    const Value scale = Value(job_.scale);
    Sides* const joined = extra_;
    for (Index label = 0; label < job_.classes; ++label) joined[label] = none();
    Sides right = none();
    for (Index block = 0, i = 0; block < axis.block_count; ++block) {
      const Index end = axis.blocks[block].end;
      Sides inside = none(), rest = none();
      for (Index label = 0; label < job_.classes; ++label) {
        Counts in = Counts::all(0);
        for (const Index past = job_.class_ends[label]; i < end && rows[i] < past; ++i)
          in = in + Counts::where(masks[rows[i]], kWeighted ? weight_of(rows[i]) : scale);
        const Sides count = joined[label] + sides_of(in);
        inside = max(inside, count);
        rest = max(rest, totals_[label] - count);
        if (block == 0 && axis.joins_first_run) joined[label] = count;
      }
      right = max(right, inside + rest - Value(axis.blocks[block].end_cut_cost));
    }
    return right;
  }

  const Sweep& job_;
  Sides *totals_, *seen_, *extra_;  // By class.
  Sides* right_;   // By axis: the most that a stump was seen to get right, less its cut cost.
  Sides* uppers_;  // By block: no cut inside it gets more right.
  Counts *before_, *bins_;
};

void sweep(const Sweep& job, SweepScores& scores) {
  with_lanes_for(job.max_value, [&](auto zero) { Sweeper<decltype(zero)>(job).run(scores); });
}

Index best_axis(const Sweep& job, int lane, bool outside) {
  return with_lanes_for(job.max_value, [&](auto zero) {
    return Sweeper<decltype(zero)>(job).best_axis(lane, outside);
  });
}

}  // namespace
}  // namespace certlearn::tree
