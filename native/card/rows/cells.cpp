#include "card/rows/cells.hpp"

namespace certlearn::card {

bool Cells::repeats_a_condition() const {
  Pattern same = (Pattern{1} << (size - 1)) - 1, opposite = same;
  for (const Pattern pattern : patterns) {
    const Pattern differs = pattern ^ (0 - (pattern >> (size - 1)));
    same &= ~differs, opposite &= differs;
  }
  return same | opposite;
}

// Replaces each pattern by its place among the distinct ones. A long pattern is numbered a few
// bits at a time, from the top, so that the table of slots stays small.
void Partition::number(std::vector<Pattern>& items, int size, std::vector<Pattern>& distinct) {
  distinct.assign(1, 0);
  std::vector<Pattern> longer;
  for (int left = size; left > 0;) {
    const int bits = std::min(left, left == size ? 12 : 3);
    left -= bits;  // An item is now its number so far, then `bits` bits, then `left` more.
    slots_.assign(distinct.size() << bits, 0);
    for (const Pattern item : items) slots_[item >> left] = 1;
    longer.clear();
    for (Index slot = 0; slot < slots_.size(); ++slot)
      if (slots_[slot]) {
        slots_[slot] = Index(longer.size());
        longer.push_back(distinct[slot >> bits] << bits | (slot & ((Index{1} << bits) - 1)));
      }
    const Pattern rest = (Pattern{1} << left) - 1;
    for (Pattern& item : items) item = slots_[item >> left] << left | (item & rest);
    distinct.swap(longer);
  }
}

void Partition::divide(const std::vector<Condition>& conditions) {
  cell_of_row_.assign(table_.rows, 0);
  Pattern bit = 1;
  for (const Condition& condition : conditions) {
    const Index* const ranks = table_.columns[condition.column].ranks.data();
    for (int i = 0; i < std::max(condition.named, 1); ++i)
      kernels_.mark(ranks, table_.rows, condition.cut,
                    condition.named ? condition.ranks[i] : ~Index{0}, bit, cell_of_row_.data());
    bit <<= 1;
  }
  cells_.size = int(conditions.size());
  number(cell_of_row_, cells_.size, cells_.patterns);
  cells_.masses.assign(cells_.patterns.size(), {});
  for (Index row = 0; row < table_.rows; ++row)
    cells_.masses[cell_of_row_[row]] += {table_.weights[row], table_.positives[row]};
  mergings_.resize(conditions.size() + 1);
  for (Merging& merging : mergings_) merging.into.clear();
}

const Partition::Merging& Partition::without(int dropped) {
  Merging& merging = mergings_[dropped];
  if (!merging.into.empty()) return merging;
  const Pattern lower = (Pattern{1} << dropped) - 1;
  merging.into = cells_.patterns;
  for (Pattern& pattern : merging.into) pattern = (pattern & lower) | (pattern >> 1 & ~lower);
  Cells& cells = merging.cells;
  cells.size = cells_.size - (dropped < cells_.size);
  number(merging.into, cells.size, cells.patterns);
  cells.masses.assign(cells.patterns.size(), {});
  for (std::size_t cell = 0; cell < merging.into.size(); ++cell)
    cells.masses[merging.into[cell]] += cells_.masses[cell];
  return merging;
}

std::size_t Partition::neighbour(int dropped, const Condition& added, Cells& found) {
  const Merging& merging = without(dropped);
  const Cells& cells = merging.cells;
  const RankedInput& column = table_.columns[added.column];

  // Only the side with fewer rows is read.
  std::size_t holding = column.starts[added.cut];
  for (int i = 0; i < added.named; ++i)
    holding += column.starts[added.ranks[i] + 1] - column.starts[added.ranks[i]];
  const bool reads_holding = 2 * holding <= table_.rows;
  split_.assign(cells.patterns.size(), {});
  const auto read = [&](Index begin, Index end) {
    for (Index place = column.starts[begin]; place < column.starts[end]; ++place) {
      const Index row = column.order[place];
      split_[merging.into[cell_of_row_[row]]] += {table_.weights[row], table_.positives[row]};
    }
  };
  if (reads_holding) read(0, added.cut);
  Index next = added.cut;
  for (int i = 0; i < added.named; next = added.ranks[i++] + 1)
    reads_holding ? read(added.ranks[i], added.ranks[i] + 1) : read(next, added.ranks[i]);
  if (!reads_holding) read(next, column.missing() + 1);

  found.size = cells.size + 1;
  found.patterns.resize(2 * split_.size()), found.masses.resize(2 * split_.size());
  std::size_t count = 0;
  for (const bool holds : {false, true})
    for (std::size_t cell = 0; cell < split_.size(); ++cell) {
      const Mass mass = holds == reads_holding ? split_[cell] : cells.masses[cell] - split_[cell];
      found.patterns[count] = cells.patterns[cell] | Pattern{holds} << cells.size;
      found.masses[count] = mass;
      count += mass.weight > 0;
    }
  found.patterns.resize(count), found.masses.resize(count);
  return std::min(holding, table_.rows - holding);
}

}  // namespace certlearn::card
