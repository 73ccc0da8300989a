#include "tallies.hpp"

#include <cstring>
#include <optional>

namespace certlearn::tree {
namespace {

constexpr std::size_t kMostBins = 64;  // Of one axis.
constexpr std::size_t kMostBytes = std::size_t{48} << 20;

// The splits, and one lane for every row.
std::size_t words_for(std::size_t bins, std::size_t axes) { return (bins - axes) / kLanes + 1; }

}  // namespace

bool Tallies::suit(const Node& node) {
  if (node.prices().has_tolls() || node.axes().empty()) return false;
  std::size_t bins = 0, most = 0;
  for (const Index axis : node.axes()) {
    if (node.axis(axis).categorical) return false;
    std::size_t own = 0;
    for (Index end = 0; end < node.size(); end = node.boundary_from(axis, end + 1))
      if (++own > kMostBins) return false;
    bins += own;
    most = std::max(most, own);
  }
  // Sweeps prune and tallies do not, so those must be several times smaller than the lists.
  const std::size_t groups = bins * node.classes() * words_for(bins, node.axes().size());
  return 3 * groups <= node.entries() &&
         most * groups * kLanes * lane_bytes(node.weight()) <= kMostBytes;
}

void Tallies::load(const Node& node) {
  node_ = &node;
  axis_ = kAnyAxis;
  first_bins_.assign(1, 0);
  bin_ends_.clear();
  std::size_t most = 0;
  for (const Index axis : node.axes()) {
    for (Index end = 0; end < node.size();)
      bin_ends_.push_back({axis, end = node.boundary_from(axis, end + 1)});
    most = std::max(most, bin_ends_.size() - first_bins_.back());
    first_bins_.push_back(Index(bin_ends_.size()));
  }
  scores_.resize(bin_ends_.size());

  const std::size_t words = words_for(bin_ends_.size(), node.axes().size());
  const std::size_t group_bytes = kLanes * lane_bytes(node.weight());
  tally_bytes_ = bin_ends_.size() * node.classes() * words * group_bytes;
  const std::size_t scratch_bytes = 2 * node.classes() * (words + 1) * group_bytes;
  memory_ = storage_.reserve(most * tally_bytes_ + scratch_bytes + kTallyAlignment);
  memory_ += kTallyAlignment - reinterpret_cast<std::uintptr_t>(memory_) % kTallyAlignment;
  grid_ = {node.classes(),
           node.weights(),
           node.weight(),
           Index(node.axes().size()),
           Index(words),
           first_bins_.data(),
           cells_.reserve(node.entries()),
           masks_.reserve(words * node.size()),
           memory_ + most * tally_bytes_};
  write_cells_and_masks();
  std::memset(whole(), 0, tally_bytes_);
  count(node.rows(node.axes()[0]), node.size(), 1, whole());
}

void Tallies::write_cells_and_masks() {
  const std::size_t words = grid_.words, size = node_->size(), axes = grid_.axis_count;
  Mask* const masks = masks_.data();
  std::fill(masks, masks + words * size, 0);
  for (std::size_t row = 1; row <= size; ++row) masks[row * words - 1] = Mask{1} << (kLanes - 1);
  for (Index a = 0; a < grid_.axis_count; ++a) {
    const Index* const rows = node_->rows(node_->axes()[a]);
    Index* const cells = cells_.data() + a;
    // Each axis has one bin more than it has splits. A row is inside those from its bin on.
    const Index end_lane = first_bins_[a + 1] - a - 1;
    for (Index bin = first_bins_[a], begin = 0; bin < first_bins_[a + 1]; ++bin) {
      const Index end = bin_ends_[bin].position;
      for (Index i = begin; i < end; ++i)
        cells[rows[i] * axes] = (bin * grid_.classes + node_->labels()[rows[i]]) * grid_.words;
      for (Index lane = bin - a; lane < end_lane; lane += kLanes - lane % kLanes) {
        const Index lanes = std::min(end_lane - lane, Index{kLanes});
        const Mask bits = ~Mask{0} >> (kLanes - lanes) << lane % kLanes;
        for (Index i = begin; i < end; ++i) masks[rows[i] * words + lane / kLanes] |= bits;
      }
      begin = end;
    }
  }
  meter_.spend(3 * node_->entries());
}

void Tallies::count(const Index* rows, Index size, int sign, unsigned char* tally) {
  node_->setting().kernels.count_pairs(grid_, rows, size, sign, tally);
  meter_.spend(std::size_t{size} * grid_.axis_count * (grid_.words + 2) + tally_bytes_ / 32);
}

// Fills slots from whichever end has fewer rows to go.
const unsigned char* Tallies::tally_before(Split split) {
  const auto a =
      std::size_t(std::lower_bound(node_->axes().begin(), node_->axes().end(), split.axis) -
                  node_->axes().begin());
  const Split* const ends = bin_ends_.data() + first_bins_[a];
  const Index slots = first_bins_[a + 1] - first_bins_[a] - 1;
  if (axis_ != split.axis) axis_ = split.axis, low_ = 0, high_ = slots;
  Index wanted = 0;
  while (ends[wanted].position != split.position) ++wanted;

  const Index* const rows = node_->rows(split.axis);
  while (low_ <= wanted && wanted < high_) {
    const Index begin = low_ ? ends[low_ - 1].position : 0, end = ends[high_].position;
    if (split.position - begin <= end - split.position) {
      if (low_)
        std::memcpy(slot(low_), slot(low_ - 1), tally_bytes_);
      else
        std::memset(slot(0), 0, tally_bytes_);
      count(rows + begin, ends[low_].position - begin, 1, slot(low_));
      ++low_;
    } else {
      std::memcpy(slot(high_ - 1), high_ == slots ? whole() : slot(high_), tally_bytes_);
      --high_;
      count(rows + ends[high_].position, end - ends[high_].position, -1, slot(high_));
    }
  }
  return slot(wanted);
}

Answer Tallies::solve(Split split, Side side) {
  const unsigned char* const then = tally_before(split);
  return side == kThen ? best_in(then, nullptr) : best_in(whole(), then);
}

Answer Tallies::best_in(const unsigned char* tally, const unsigned char* without) {
  node_->setting().kernels.score_pairs(grid_, tally, without, scores_.data());
  meter_.spend(tally_bytes_ / 16);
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
