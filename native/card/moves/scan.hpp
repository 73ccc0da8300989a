// scan.hpp: one pass over the table rates every way to add a condition to a card, or to replace
// one.
#pragma once
#include "card/fit/logistic.hpp"
#include "common/buffer.hpp"

namespace certlearn::card {

struct Move {
  int dropped;  // The number of conditions, if none is.
  Index candidate;
  double gain;  // Estimated, after charges.
};

class Scan {
 public:
  Scan(const Table& table, const Kernels& kernels);

  // `logistic` must have just fitted `slopes` to the cells of `partition`.
  void run(const std::vector<Condition>& conditions, const Partition& partition,
           const Logistic& logistic, const Slopes& slopes);

  // Appends the moves that drop this condition and gain more than `least`, which are the best of
  // their neighbours along a column or nearly. `allowed` has a flag for each column.
  void collect(int dropped, double least, const std::vector<char>& allowed,
               std::vector<Move>& moves) const;

  const Condition& condition(const Move& move) const { return candidates_[move.candidate]; }
  // Where to start fitting the card that this move makes.
  Slopes start(const Move& move) const;
  std::int64_t work() const;

 private:
  void set_moments(const Partition& partition, const Logistic& logistic, const Slopes& slopes);
  void sum_bins(const RankedInput& column);
  void add_cuts(Index index);
  void add_sets(Index index, const std::vector<Condition>& conditions);
  void offer(const Condition& condition, const Moment* sum);

  const Table& table_;
  const Kernels& kernels_;
  std::size_t rows_read_ = 0;
  int width_ = 0;
  Quadratic fit_;
  Slopes slopes_;
  Buffer<Moment> moments_;
  std::vector<Moment> total_, bin_sums_, sums_;
  std::vector<double> risks_;
  std::vector<Condition> candidates_;
  std::vector<float> signs_, charges_, gains_, own_charges_;
};

}  // namespace certlearn::card
