// splits.hpp: the most promising split of a set of rows on each column.
#pragma once
#include <cstdint>
#include <vector>

#include "evidence.hpp"
#include "table.hpp"

namespace certlearn::grow {

struct Candidate {
  Split split;
  double cost;   // Of both sides as leaves, with `price`.
  double price;  // For having chosen this split among those of its column.
};

class Splitter {
 public:
  Splitter(const Table& table, const LeafCode& code) : table_(table), code_(code) {}

  // At most one candidate a column, cheapest first. `counts` are those of `rows`.
  std::vector<Candidate> candidates(const Rows& rows, const Counts& counts);
  std::int64_t work() const { return work_; }

 private:
  void tally(int column, const Rows& rows);
  void add_bin(int bin);
  double cost_of_sides() const;
  void try_cuts(bool missing_left, Candidate& best);
  void try_missing_alone(Candidate& best);
  void try_sets(int label, Candidate& best);

  const Table& table_;
  const LeafCode& code_;
  std::int64_t work_ = 0;
  // Labels are renumbered to those that the rows hold.
  Counts totals_, left_, histogram_;
  int total_ = 0;
  std::vector<std::int32_t> labels_, weights_;
  std::vector<int> held_;  // The bins that hold a row, in order.
  std::vector<Gap> gaps_;
};

}  // namespace certlearn::grow
