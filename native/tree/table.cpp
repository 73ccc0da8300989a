#include "table.hpp"

#include <algorithm>
#include <stdexcept>

#include "ranking.hpp"

namespace certlearn::tree {

void Table::add_numbers(const double* column, std::ptrdiff_t stride) {
  Ranking ranking = rank_column(column, stride, rows_);
  const Index index = Index(values_.size()), known = Index(ranking.values.size());
  const Index levels = known + ranking.has_missing;
  values_.push_back(std::move(ranking.values));
  if (levels < 2) return;
  axes_.push_back({index, false, false, levels, std::move(ranking.ranks)});
  if (!ranking.has_missing || known < 2) return;
  Axis twin = axes_.back();
  twin.missing_passes = true;
  for (Index& rank : twin.ranks) rank = rank == known ? 0 : rank + 1;
  axes_.push_back(std::move(twin));
}

void Table::add_categories(const std::int32_t* codes, Index categories) {
  Axis axis{Index(values_.size()), true, false, categories + 1, std::vector<Index>(rows_)};
  for (Index row = 0; row < rows_; ++row) {
    axis.ranks[row] = Index(codes[row]) + 1;
    if (axis.ranks[row] > categories) throw std::invalid_argument("a category is out of range");
  }
  values_.emplace_back();
  axes_.push_back(axis);
  if (std::find(axis.ranks.begin(), axis.ranks.end(), Index{0}) == axis.ranks.end()) return;
  axis.missing_passes = true;
  axes_.push_back(std::move(axis));
}

}  // namespace certlearn::tree
