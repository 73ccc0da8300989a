#include "table.hpp"

#include <algorithm>
#include <stdexcept>

namespace certlearn::tree {

Table::Table(Index rows) : rows_(rows) {
  if (rows >= kNewRank) throw std::invalid_argument("too many rows");
}

void Table::add_numbers(const double* cells, std::size_t count, std::ptrdiff_t row_step,
                        std::ptrdiff_t column_step, const std::function<void()>& between) {
  // Columns that lie side by side in memory are copied out a few at a time, in one pass.
  const std::size_t at_once = row_step == 1 ? 1 : std::min<std::size_t>(4, count), rows = rows_;
  Buffer<double> storage;
  double* const copies = storage.reserve(row_step == 1 ? 0 : at_once * rows);
  Ranker ranker;
  for (std::size_t first = 0; first < count; first += at_once) {
    const std::size_t width = std::min(at_once, count - first);
    const double* const corner = cells + std::ptrdiff_t(first) * column_step;
    for (std::size_t row = 0; row < rows && row_step != 1; ++row)
      for (std::size_t c = 0; c < width; ++c)
        copies[c * rows + row] =
            corner[std::ptrdiff_t(row) * row_step + std::ptrdiff_t(c) * column_step];
    for (std::size_t c = 0; c < width; ++c) {
      if (between) between();
      add_ranked(ranker.rank(row_step == 1 ? corner : copies + c * rows, rows_));
    }
  }
}

void Table::add_ranked(Ranking ranking) {
  const Index column = columns_++, known = ranking.known, levels = known + (ranking.missing > 0);
  if (levels < 2) return;
  axes_.push_back(
      {column, false, false, levels, std::move(ranking.ranks), std::move(ranking.order)});
  if (ranking.missing == 0 || known < 2) return;
  Axis twin = axes_.back();
  twin.missing_passes = true;
  for (Index& rank : twin.ranks) rank = rank == known ? 0 : rank + 1;
  std::rotate(twin.order.begin(), twin.order.end() - ranking.missing, twin.order.end());
  axes_.push_back(std::move(twin));
}

void Table::add_categories(const std::int32_t* codes, Index categories) {
  Axis axis{columns_++, true, false, categories + 1, std::vector<Index>(rows_), {}};
  for (Index row = 0; row < rows_; ++row) {
    axis.ranks[row] = Index(codes[row]) + 1;
    if (axis.ranks[row] > categories) throw std::invalid_argument("a category is out of range");
  }
  axes_.push_back(axis);
  if (std::find(axis.ranks.begin(), axis.ranks.end(), Index{0}) == axis.ranks.end()) return;
  axis.missing_passes = true;
  axes_.push_back(std::move(axis));
}

}  // namespace certlearn::tree
