#include "tree/shallow/pair_counts.hpp"

#include <cstring>
#include <optional>
#include <utility>

namespace certlearn::tree {
namespace {

constexpr std::size_t kMostBytes = std::size_t{48} << 20;

struct Layout {
  std::vector<Index> first_bins{0};
  std::vector<Split> bin_ends;
  std::size_t most_bins = 0;  // Of one axis.
  Index words;
  std::size_t groups = 0, words_a_row = 0;

  explicit Layout(const Node& node) {
    for (const Index axis : node.axes()) {
      for (Index end = 0; end < node.size();)
        bin_ends.push_back({axis, end = node.boundary_from(axis, end + 1)});
      most_bins = std::max(most_bins, bin_ends.size() - first_bins.back());
      first_bins.push_back(Index(bin_ends.size()));
    }
    // The splits, and one lane for every row.
    words = first_word(first_bins.back(), Index(node.axes().size())) + 1;
    for (Index a = 0; a < node.axes().size(); ++a) {
      const std::size_t own = words - first_word(first_bins[a], a);
      words_a_row += own;
      groups += own * (first_bins[a + 1] - first_bins[a]) * node.classes();
    }
  }
};

}  // namespace

// Sweeps prune and pair counts do not, so a matrix must be much smaller than the sorted lists.
bool PairCounts::suit(const Node& node) {
  const Layout layout(node);
  return 4 * layout.groups <= node.entries() &&
         layout.most_bins * layout.groups * kLanes * lane_bytes(node.weight()) <= kMostBytes;
}

void PairCounts::load(const Node& node) {
  Layout layout(node);
  node_ = &node;
  axis_ = kAnyAxis;
  first_bins_ = std::move(layout.first_bins);
  bin_ends_ = std::move(layout.bin_ends);
  words_a_row_ = layout.words_a_row;
  scores_.resize(bin_ends_.size());

  const std::size_t words = layout.words, group_bytes = kLanes * lane_bytes(node.weight());
  matrix_bytes_ = layout.groups * group_bytes;
  const std::size_t scratch_bytes = 2 * (node.classes() + 1) * (words + 1) * group_bytes;
  memory_.reserve(layout.most_bins * matrix_bytes_ + scratch_bytes);
  grid_ = {node.classes(),
           node.weights(),
           node.weight(),
           Index(node.axes().size()),
           layout.words,
           first_bins_.data(),
           cells_.reserve(node.entries()),
           node.size(),
           masks_.reserve(words * node.size()),
           slot(Index(layout.most_bins))};
  write_cells_and_masks();
  std::memset(whole(), 0, matrix_bytes_);
  count(node.rows(node.axes()[0]), node.size(), 1, whole());
}

void PairCounts::write_cells_and_masks() {
  const std::size_t words = grid_.words, size = node_->size();
  Mask* const masks = masks_.data();
  std::fill(masks, masks + words * size, 0);
  for (std::size_t row = 1; row <= size; ++row) masks[row * words - 1] = Mask{1} << (kLanes - 1);
  for (Index a = 0, cell = 0; a < grid_.axis_count; ++a) {
    const Index* const rows = node_->rows(node_->axes()[a]);
    Index* const cells = cells_.data() + a * size;
    const Index own_words = grid_.words - first_word(first_bins_[a], a);
    // Each axis has one bin more than it has splits. A row is inside those from its bin on.
    const Index end_lane = first_bins_[a + 1] - a - 1;
    for (Index bin = first_bins_[a], begin = 0; bin < first_bins_[a + 1]; ++bin) {
      const Index end = bin_ends_[bin].position;
      for (Index i = begin; i < end; ++i)
        cells[rows[i]] = cell + node_->labels()[rows[i]] * own_words;
      cell += grid_.classes * own_words;
      for (Index lane = bin - a; lane < end_lane; lane += kLanes - lane % kLanes) {
        const Index lanes = std::min(end_lane - lane, Index{kLanes});
        const Mask bits = ~Mask{0} >> (kLanes - lanes) << lane % kLanes;
        for (Index i = begin; i < end; ++i) masks[rows[i] * words + lane / kLanes] |= bits;
      }
      begin = end;
    }
  }
  budget_.spend(3 * node_->entries());
}

void PairCounts::count(const Index* rows, Index size, int sign, unsigned char* matrix) {
  node_->context().kernels.count_pairs(grid_, rows, size, sign, matrix);
  budget_.spend(size * (words_a_row_ + 2 * grid_.axis_count) + matrix_bytes_ / 32);
}

// Starts from the filled slot with the fewest rows to go. Slots on the way are filled too, if that
// is quicker than counting their rows again.
const unsigned char* PairCounts::matrix_before(Split split) {
  const std::size_t a = node_->place_of(split.axis);
  const Index bins = first_bins_[a + 1] - first_bins_[a];
  const auto position = [&](Index edge) {
    return edge ? bin_ends_[first_bins_[a] + edge - 1].position : 0;
  };
  if (std::exchange(axis_, split.axis) != split.axis) filled_.assign(bins, false);
  Index wanted = 1;
  while (position(wanted) != split.position) ++wanted;
  Index low = wanted, high = wanted;
  while (low > 0 && !filled_[low]) --low;
  while (high < bins && !filled_[high]) ++high;

  const bool upwards = split.position - position(low) <= position(high) - split.position;
  const std::size_t rows_a_copy = matrix_bytes_ / (32 * words_a_row_);
  for (Index from = upwards ? low : high, to = from; from != wanted; from = to) {
    Span rows;
    do {
      to = upwards ? to + 1 : to - 1;
      rows = {position(std::min(from, to)), position(std::max(from, to))};
    } while (to != wanted && rows.end - rows.begin < rows_a_copy);
    if (from == 0)
      std::memset(slot(to), 0, matrix_bytes_);
    else
      std::memcpy(slot(to), from == bins ? whole() : slot(from), matrix_bytes_);
    count(node_->rows(split.axis) + rows.begin, rows.end - rows.begin, upwards ? 1 : -1, slot(to));
    filled_[to] = true;
  }
  return slot(wanted);
}

Answer PairCounts::solve(Split split, Side side) {
  const unsigned char* const then = matrix_before(split);
  return side == kThen ? best_in(then, nullptr) : best_in(whole(), then);
}

Answer PairCounts::best_in(const unsigned char* matrix, const unsigned char* without) {
  node_->context().kernels.score_pairs(grid_, matrix, without, scores_.data());
  budget_.spend(matrix_bytes_ / 12);
  const Cost unit = node_->prices().unit(), price = node_->prices().base();
  Cost best = kUnbounded;
  std::optional<Split> winner;
  for (Index a = 0; a < grid_.axis_count; ++a) {
    // Nothing lies beyond the last bin that holds a row, so that one scores a stump or a leaf.
    bool splits = false;
    for (Index bin = first_bins_[a + 1]; bin-- > first_bins_[a];) {
      const BinScore& score = scores_[bin];
      if (score.leaf[kThen] < 0) continue;
      Cost cost = splits ? price : 0;
      for (const Side side : {kThen, kOtherwise})
        cost += std::min(score.leaf[side] * unit, score.stump[side] * unit + price);
      if (cost < best) best = cost, winner = splits ? std::optional(bin_ends_[bin]) : std::nullopt;
      splits = true;
    }
  }
  return {best, best, winner ? plan_of(node_->cut_of(*winner)) : nullptr};
}

}  // namespace certlearn::tree
