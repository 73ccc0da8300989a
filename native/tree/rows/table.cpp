#include "tree/rows/table.hpp"

#include <algorithm>

#include "common/require.hpp"

namespace certlearn::tree {
namespace {

// Copies a few columns, one after the other. On a wide table the rows lie too far apart for the
// processor to fetch them ahead by itself.
void copy_columns(const double* corner, std::ptrdiff_t rows, std::ptrdiff_t columns,
                  std::ptrdiff_t row_step, std::ptrdiff_t column_step, double* copies) {
  constexpr std::ptrdiff_t kTile = 8, kWideRow = 32;
  [[maybe_unused]] const std::ptrdiff_t fetched = row_step < kWideRow ? 0 : rows;
  for (std::ptrdiff_t begin = 0; begin < rows; begin += kTile) {
    const std::ptrdiff_t end = std::min(rows, begin + kTile);
#ifdef __GNUC__
    for (std::ptrdiff_t row = end + kTile; row < std::min(fetched, end + 2 * kTile); ++row) {
      __builtin_prefetch(corner + row * row_step);
      __builtin_prefetch(corner + row * row_step + (columns - 1) * column_step);
    }
#endif
    for (std::ptrdiff_t column = 0; column < columns; ++column)
      for (std::ptrdiff_t row = begin; row < end; ++row)
        copies[column * rows + row] = corner[row * row_step + column * column_step];
  }
}

}  // namespace

RankedTable::RankedTable(Index rows) : rows_(rows) { require(rows < kNewRank, "too many rows"); }

void RankedTable::add_numbers(const double* cells, std::size_t count, std::ptrdiff_t row_step,
                              std::ptrdiff_t column_step, const std::function<void()>& between) {
  // Columns that lie side by side in memory are copied out a few at a time, in one pass.
  const std::size_t at_once = row_step == 1 ? 1 : std::min<std::size_t>(4, count), rows = rows_;
  Buffer<double> storage;
  double* const copies = storage.reserve(row_step == 1 ? 0 : at_once * rows);
  Ranker ranker;
  Index* lists = new_lists(2 * count);
  for (std::size_t first = 0; first < count; first += at_once) {
    const std::size_t width = std::min(at_once, count - first);
    const double* const corner = cells + std::ptrdiff_t(first) * column_step;
    if (row_step != 1)
      copy_columns(corner, rows_, std::ptrdiff_t(width), row_step, column_step, copies);
    for (std::size_t c = 0; c < width; ++c) {
      if (between) between();
      const double* const values = row_step == 1 ? corner : copies + c * rows;
      Ranking ranking{lists, nullptr};
      if (!Ranker::rank_two_values(values, rows_, ranking)) {
        ranking.order = lists + rows;
        ranker.rank(values, rows_, ranking);
      }
      lists += ranking.order ? 2 * rows : rows;
      add_ranked(ranking);
    }
  }
}

void RankedTable::add_ranked(const Ranking& ranking) {
  const Index column = columns_++, known = ranking.known, levels = known + (ranking.missing > 0);
  if (levels < 2) return;
  axes_.push_back({column, false, false, levels, ranking.ranks, ranking.order});
  if (levels == 2) axes_.back().same_as = find_same_division(ranking.ranks);
  if (ranking.missing == 0 || known < 2) return;
  Index *const ranks = new_lists(2), *const order = ranks + rows_,
               *const end = ranking.order + rows_;
  for (Index row = 0; row < rows_; ++row)
    ranks[row] = ranking.ranks[row] == known ? 0 : ranking.ranks[row] + 1;
  std::rotate_copy(ranking.order, end - ranking.missing, end, order);
  axes_.push_back({column, false, true, levels, ranks, order});
}

// For the newest axis. Tables of yes/no columns often hold a column beside its opposite.
std::optional<Index> RankedTable::find_same_division(const Index* ranks) {
  const Index first = ranks[0], rows = rows_;
  Index count = 0, sum = 0;
  for (Index row = 0; row < rows; ++row)
    count += ranks[row] ^ first, sum += row & (0 - (ranks[row] ^ first));
  const auto [found, is_new] =
      divisions_.try_emplace(std::uint64_t{count} << 32 | sum, Index(axes_.size() - 1));
  if (is_new) return std::nullopt;
  const Index* const other = axes_[found->second].ranks;
  Index differing = 0;
  for (Index row = 0; row < rows; ++row) differing |= ranks[row] ^ first ^ other[row] ^ other[0];
  return differing ? std::nullopt : std::optional(found->second);
}

void RankedTable::add_categories(const std::int32_t* codes, Index categories) {
  Index* const ranks = new_lists(1);
  for (Index row = 0; row < rows_; ++row) {
    ranks[row] = Index(codes[row]) + 1;
    require(ranks[row] <= categories, "a category is out of range");
  }
  const Index column = columns_++;
  axes_.push_back({column, true, false, categories + 1, ranks, nullptr});
  if (std::find(ranks, ranks + rows_, Index{0}) != ranks + rows_)
    axes_.push_back({column, true, true, categories + 1, ranks, nullptr});
}

}  // namespace certlearn::tree
