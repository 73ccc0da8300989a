// sweep.hpp: the best stump on each side of many splits, in one pass over every axis.
// Included as lanes.hpp is.
#pragma once
#include "lanes.hpp"

// A visitor's running counts stay in registers only if the walk is inlined.
#ifdef __GNUC__
#define CERTLEARN_INLINE __attribute__((always_inline))
#else
#define CERTLEARN_INLINE
#endif

namespace certlearn::tree {
namespace {

template <class Value>
class Sweeper {
  using Counts = Lanes<Value>;
  static constexpr Value kLargest = std::numeric_limits<Value>::max();

  // A count for the rows inside each lane, and one for the rows outside.
  struct Sides {
    Counts in, out;
  };

 public:
  explicit Sweeper(const Sweep& job) : job_(job) {
    const std::size_t misfit = reinterpret_cast<std::uintptr_t>(job.scratch) % 64;
    totals_ = reinterpret_cast<Sides*>(job.scratch + (64 - misfit) % 64);
    seen_ = totals_ + job.classes;
    extra_ = seen_ + job.classes;
    right_ = extra_ + job.classes;
    weights_ = reinterpret_cast<Value*>(right_ + job.axis_count);
  }

  Index best_axis(int lane, bool outside) const {
    const auto right = [&](Index a) { return (outside ? right_[a].out : right_[a].in)[lane]; };
    Index best = 0;
    for (Index a = 1; a < job_.axis_count; ++a) best = right(a) > right(best) ? a : best;
    return best;
  }

  void run(Scores& scores) {
    for (Index row = 0; job_.weights && row < job_.rows; ++row)
      weights_[row] = Value(job_.weights[row] * job_.scale);
    Sides whole = none(), commonest = none();
    for (Index label = 0, row = 0; label < job_.classes; ++label) {
      Counts in = Counts::all(0);
      for (; row < job_.class_ends[label]; ++row)
        in.add_where(job_.masks[row],
                     Counts::all(job_.weights ? weights_[row] : Value(job_.scale)));
      totals_[label] = sides_of(in);
      whole = {whole.in + in, whole.out + totals_[label].out};
      raise(commonest, totals_[label]);
    }

    for (Index a = 0; a < job_.axis_count; ++a) {
      if (job_.axes[a].categorical)
        right_[a] = sweep_categories(job_.axes[a]);
      else if (job_.classes != 2)
        right_[a] = sweep_many_classes(job_.axes[a]);
    }
    if (job_.classes == 2) {
      for (Index row = 0, end = job_.class_ends[0]; row < end; ++row) job_.masks[row] ^= ~Mask{0};
      for (Index a = 0; a < job_.axis_count; ++a)
        if (const SweptAxis& axis = job_.axes[a]; !axis.categorical)
          right_[a] = axis.tolls ? sweep_two_classes<true>(axis) : sweep_two_classes<false>(axis);
    }

    Sides right = commonest;
    for (Index a = 0; a < job_.axis_count; ++a) raise(right, right_[a]);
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
  static void raise(Sides& best, const Sides& other) {
    best = {max(best.in, other.in), max(best.out, other.out)};
  }

  // Calls `visit(counts, stop)` at each stop, with each lane's weight up to and including it.
  // Counting a block first and visiting afterwards keeps unpredictable branches out of both loops.
  template <class Visit>
  CERTLEARN_INLINE void walk(const SweptAxis& axis, Visit visit) const {
    constexpr Index kBlock = 8192 / sizeof(Counts);
    Counts block[kBlock], sum = Counts::all(0);
    const Counts unit = Counts::all(Value(job_.scale));
    const Mask* const masks = job_.masks;
    const Value* const weights = job_.weights ? weights_ : nullptr;
    const Index* const stops = axis.stops;
    std::size_t stop = 0;
    for (Index begin = 0, count = job_.rows; begin < count; begin += kBlock) {
      const Index* const rows = axis.rows + begin;
      const std::size_t size = count - begin < kBlock ? count - begin : kBlock;
      if (weights) {
        for (std::size_t i = 0; i < size; ++i) {
          sum.add_where(masks[rows[i]], Counts::all(weights[rows[i]]));
          block[i] = sum;
        }
      } else {
#ifdef __GNUC__
#pragma GCC unroll 8
#endif
        for (std::size_t i = 0; i < size; ++i) {
          sum.add_where(masks[rows[i]], unit);
          block[i] = sum;
        }
      }
      for (Index at; (at = (stops[stop] & ~kNoCut) - begin) < size; ++stop) visit(block[at], stop);
    }
  }

  // With +1 for class 1 and -1 for class 0, the best stump cuts where the running sum is highest
  // or lowest. The masks of class 0 are inverted, so a lane counts class 1 inside plus class 0
  // outside, and the two fixed lanes count one class each: both sums follow by subtraction.
  template <bool kTolls>
  Sides sweep_two_classes(const SweptAxis& axis) {
    Sides highest = none(), lowest = none();
    walk(axis, [&](const Counts& counts, std::size_t stop) {
      const Counts in = counts - Counts::all(counts[kEmptyLane]);
      const Counts out = Counts::all(counts[kFullLane]) - counts;
      const Counts toll = Counts::all(kTolls ? Value(axis.tolls[stop]) : Value{0});
      highest = {max(highest.in, in - toll), max(highest.out, out - toll)};
      lowest = {min(lowest.in, in + toll), min(lowest.out, out + toll)};
    });
    return {max(totals_[0].in + highest.in, totals_[1].in - lowest.in),
            max(totals_[0].out + highest.out, totals_[1].out - lowest.out)};
  }

  // `ending[y]` is the most weight that a stump answering y after its cut gets right so far. It
  // either goes on with y, or cuts at an earlier stop, where the best single answer had `banked`.
  // The rows between two stops are of one class, so a stop costs the same for any class count.
  Sides sweep_many_classes(const SweptAxis& axis) {
    Sides* const seen = seen_;
    Sides* const ending = extra_;
    for (Index label = 0; label < job_.classes; ++label) seen[label] = ending[label] = none();
    Sides leading = none(), banked = none(), previous = none();
    walk(axis, [&, axis](const Counts& counts, std::size_t stop) {
      const Index label = axis.labels[stop];
      const Sides now = sides_of(counts), added{now.in - previous.in, now.out - previous.out};
      previous = now;
      ending[label] = {max(ending[label].in, banked.in) + added.in,
                       max(ending[label].out, banked.out) + added.out};
      const Sides count{seen[label].in + added.in, seen[label].out + added.out};
      seen[label] = count;
      raise(leading, count);
      const Value barred = Value(axis.stops[stop] / kNoCut * kLargest);
      const Counts toll = Counts::all(Value(barred | (axis.tolls ? axis.tolls[stop] : 0)));
      raise(banked, {leading.in - toll, leading.out - toll});
    });
    Sides right = none();
    for (Index label = 0; label < job_.classes; ++label) raise(right, ending[label]);
    return right;
  }

  // One category against the rest, for each category in turn.
  Sides sweep_categories(const SweptAxis& axis) {
    Sides* const joined = extra_;
    for (Index label = 0; label < job_.classes; ++label) seen_[label] = joined[label] = none();
    Counts previous = Counts::all(0);
    bool joining = axis.joins_first_run;
    Sides right = none();
    walk(axis, [&](const Counts& counts, std::size_t stop) {
      Sides& count = seen_[axis.labels[stop]];
      const Sides added = sides_of(counts - previous);
      previous = counts;
      count = {count.in + added.in, count.out + added.out};
      if (axis.stops[stop] & kNoCut) return;
      Sides inside = none(), rest = none();
      for (Index label = 0; label < job_.classes; ++label) {
        raise(inside, seen_[label]);
        raise(rest, {totals_[label].in - seen_[label].in, totals_[label].out - seen_[label].out});
        if (joining) joined[label] = seen_[label];
        seen_[label] = joined[label];
      }
      joining = false;
      const Counts toll = Counts::all(axis.tolls ? Value(axis.tolls[stop]) : Value{0});
      raise(right, {inside.in + rest.in - toll, inside.out + rest.out - toll});
    });
    return right;
  }

  const Sweep& job_;
  Sides* right_;  // By axis: the most weight that a stump gets right, less its toll.
  Sides *totals_, *seen_, *extra_;  // By class.
  Value* weights_;
};

void sweep(const Sweep& job, Scores& scores) {
  with_lanes_for(job.reach, [&](auto zero) { Sweeper<decltype(zero)>(job).run(scores); });
}

Index best_axis(const Sweep& job, int lane, bool outside) {
  return with_lanes_for(
      job.reach, [&](auto zero) { return Sweeper<decltype(zero)>(job).best_axis(lane, outside); });
}

}  // namespace
}  // namespace certlearn::tree
