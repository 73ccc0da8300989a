// splits.hpp: the most promising split of a set of rows on each column.
#pragma once
#include <vector>

#include "common/budget.hpp"
#include "grow/evidence.hpp"
#include "grow/table.hpp"

namespace certlearn::grow {

struct Candidate {
  BinSplit split;
  double cost;   // Of both sides as leaves, with `price`.
  double price;  // For having chosen this split among those of its column.
};

class Splitter {
 public:
  Splitter(const ByteTable& table, const LeafCode& code, WorkBudget& budget)
      : table_(table), code_(code), budget_(budget) {}

  // At most one candidate a column, cheapest first. `counts` are those of `rows`.
  std::vector<Candidate> candidates(const Rows& rows, const LabelWeights& counts, int depth);

 private:
  void fill_histogram(int column, const Rows& rows);
  void add_bin(int bin);
  double cost_of_sides() const;
  bool is_against(int direction) const;
  void try_cuts(bool missing_left, Candidate& best);
  void try_missing_alone(Candidate& best);
  void try_sets(int label, Candidate& best);

  const ByteTable& table_;
  const LeafCode& code_;
  WorkBudget& budget_;
  // Labels are renumbered to those that the rows hold.
  LabelWeights totals_, left_, histogram_;
  int total_ = 0, positive_ = -1;
  std::vector<std::int32_t> labels_, weights_;
  std::vector<int> filled_;  // The bins that hold a row, in order.
  std::vector<Gap> gaps_;
};

}  // namespace certlearn::grow
