// cells.hpp: rows that meet the same conditions, merged. A fit then costs the same on any number.
#pragma once
#include <vector>

#include "card/rows/table.hpp"
#include "card/simd/kernels.hpp"

namespace certlearn::card {

struct Mass {
  double weight = 0, positive = 0;

  void operator+=(const Mass& more) { weight += more.weight, positive += more.positive; }
  Mass operator-(const Mass& part) const {
    return {weight - part.weight, positive - part.positive};
  }
};

// In order of pattern, so that nothing depends on the order of the rows.
struct Cells {
  int size = 0;  // The number of conditions.
  std::vector<Pattern> patterns;
  std::vector<Mass> masses;

  // Whether the last condition divides the rows just as an earlier one does.
  bool repeats_a_condition() const;
};

// The rows of a table, divided by one card's conditions.
class Partition {
 public:
  Partition(const Table& table, const Kernels& kernels) : table_(table), kernels_(kernels) {}

  void divide(const std::vector<Condition>& conditions);
  // The cells without condition `dropped` (none if it is their number), and with `added` last.
  // Returns the number of rows read.
  std::size_t neighbour(int dropped, const Condition& added, Cells& found);

  const Cells& cells() const { return cells_; }
  const std::vector<Index>& cell_of_row() const { return cell_of_row_; }

 private:
  struct Merging {
    std::vector<Index> into;  // By cell.
    Cells cells;
  };
  const Merging& without(int dropped);
  void number(std::vector<Pattern>& items, int size, std::vector<Pattern>& distinct);

  const Table& table_;
  const Kernels& kernels_;
  Cells cells_;
  std::vector<Index> cell_of_row_, slots_;
  std::vector<Merging> mergings_;
  std::vector<Mass> split_;
};

}  // namespace certlearn::card
