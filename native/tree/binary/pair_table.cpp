#include "tree/binary/pair_table.hpp"

namespace certlearn::tree {
namespace {

// Rows of a node that agree on every feature. They arrive class by class.
struct EqualRows {
  Index first, last;  // Merged rows.
  Index label;
  Cost label_weight = 0, heaviest_label = 0, weight = 0;
};

}  // namespace

MatrixShape::MatrixShape(const Node& node, std::size_t features)
    : words(features / kLanes + 1), planes(node.classes() == 2 ? 1 : node.classes()) {
  // A cut cost is capped at the node's weight, and is subtracted from sums as low as minus that.
  max_value = node.weight() * node.prices().lane_scale() * (node.prices().has_cut_costs() ? 2 : 1);
  bytes = (features + 1) * planes * words * kLanes * lane_bytes(max_value);
}

void PairTable::load(const Node& node) {
  kernels_ = &node.context().kernels;
  features_.load(node);
  const Index features = features_.size();
  shape_ = MatrixShape(node, features);
  starts_chain_.resize(features);
  cut_costs_.assign(shape_.words * kLanes, 0);
  // A cut that costs as much as a leaf ever can is of no use, so the cap changes no optimum.
  const Cost factor = shape_.planes == 1 ? 2 : 1, cap = shape_.max_value / 2 / factor;
  for (Index feature = 0; feature < features; ++feature) {
    starts_chain_[feature] = features_.starts_chain(feature);
    cut_costs_[feature] = factor * std::min(cap, node.prices().cut_cost(features_[feature].cut));
  }
  write_masks(node);
  merge_rows(node);
  list_bins();

  const std::size_t group_bytes = kLanes * lane_bytes(shape_.max_value);
  layout_ = {features,
             Index(shape_.words),
             Index(shape_.planes),
             shape_.max_value,
             starts_chain_.data(),
             node.prices().has_cut_costs() ? cut_costs_.data() : nullptr,
             rows_.data(),
             masks_.data(),
             bins_.data(),
             scratch_.reserve(pair_scratch_groups(shape_.words, shape_.planes) * group_bytes)};
  listed_.reserve(rows_.size());
  row_work_ = Cost(8 + bins_.size() * shape_.words * group_bytes / 96 / rows_.size());
  const auto bins_a_row = Cost(bins_.size() / rows_.size());
  row_tally_work_ = 8 + bins_a_row * (bins_a_row + 8) / 5;
  budget_.spend(Cost(2 * node.entries() + 20 * node.size() + 4 * bins_.size()) + 200 * features);
}

// A row has the feature of its bin, and all the later ones of that chain.
void PairTable::write_masks(const Node& node) {
  const std::size_t words = shape_.words;
  const Index features = features_.size();
  node_masks_.assign(words * node.size(), 0);
  for (std::size_t row = 1; row <= node.size(); ++row)
    node_masks_[row * words - 1] = Mask{1} << features % kLanes;
  for (Index feature = 0; feature < features; ++feature) {
    const Index end = features_[feature].chain.end;
    for (Index lane = feature; lane < end; lane += kLanes - lane % kLanes) {
      const Mask bits = ~Mask{0} >> (kLanes - std::min<Index>(end - lane, kLanes)) << lane % kLanes;
      Mask* const masks = node_masks_.data() + lane / kLanes;
      features_.each_new_row(feature, [=](Index row) { masks[row * words] |= bits; });
    }
  }
}

void PairTable::merge_rows(const Node& node) {
  const std::size_t words = shape_.words;
  std::size_t slot_count = 16;
  while (slot_count < 2 * std::size_t{node.size()}) slot_count *= 2;
  std::vector<Index> slots(slot_count, kDropped);  // A hash table of places in `groups`.
  std::vector<EqualRows> groups;
  masks_.clear(), rows_.clear(), totals_.clear();

  for (Index row = 0; row < node.size(); ++row) {
    const Mask* const mask = node_masks_.data() + row * words;
    std::uint64_t hash = 0;
    for (std::size_t word = 0; word < words; ++word)
      hash = (hash + mask[word]) * 0x9e3779b97f4a7c15;
    const auto holds_other_rows = [&](Index group) {
      if (group == kDropped) return false;
      Mask differing = 0;
      for (std::size_t word = 0; word < words; ++word)
        differing |= mask[word] ^ masks_[groups[group].first * words + word];
      return differing != 0;
    };
    std::size_t slot = hash >> 32;
    while (holds_other_rows(slots[slot &= slot_count - 1])) ++slot;

    const Index label = node.labels()[row], plane = shape_.planes == 1 ? 0 : label;
    const Index next = Index(rows_.size());
    if (slots[slot] == kDropped)
      slots[slot] = Index(groups.size()), groups.push_back({next, next, label});
    EqualRows& group = groups[slots[slot]];
    if (group.last == next || rows_[group.last].plane != plane) {
      group.last = next;
      rows_.push_back({0, 0, plane});
      totals_.push_back({0, 0, 1});
      for (std::size_t word = 0; word < words; ++word) masks_.push_back(mask[word]);
    }
    const Cost weight = node.weight_of(row), amount = weight * node.prices().lane_scale();
    rows_[group.last].amount += shape_.planes == 1 && label == 0 ? -amount : amount;
    totals_[group.last].weight += weight;
    group.label_weight = (group.label == label ? group.label_weight : 0) + weight;
    group.label = label;
    group.heaviest_label = std::max(group.heaviest_label, group.label_weight);
    group.weight += weight;
  }
  // Equal rows reach the same leaf, which gets at best their heaviest class right.
  for (const EqualRows& group : groups)
    totals_[group.first].forced = group.weight - group.heaviest_label;
}

// A row's bins are its lanes, less those that follow another of its lanes in their chain.
void PairTable::list_bins() {
  const std::size_t words = shape_.words;
  const Index features = features_.size(), rows = Index(rows_.size());
  std::vector<Mask> continues(words);
  for (Index feature = 0; feature < features; ++feature)
    continues[feature / kLanes] |= Mask{!starts_chain_[feature]} << feature % kLanes;
  bins_.clear();
  sets_.reset(features + 1, rows);
  for (Index row = 0; row < rows; ++row) {
    rows_[row].first_bin = bins_.size();
    Mask carry = 0;
    for (std::size_t word = 0; word < words; ++word) {
      const Mask mask = masks_[row * words + word];
      for (Mask own = mask & ~((mask << 1 | carry) & continues[word]); own != 0; own &= own - 1) {
        const std::size_t bin = word * kLanes + lowest_bit(own);
        bins_.push_back(std::uint16_t(bin));
        add_row(sets_[bin], row);
      }
      carry = mask >> (kLanes - 1);
    }
  }
  for (Index feature = 0; feature < features; ++feature)
    for (std::size_t i = 0; !starts_chain_[feature] && i < sets_.words(); ++i)
      sets_[feature][i] |= sets_[feature - 1][i];
}

void PairTable::sum_by_feature(const Word* rows, std::vector<RowTotals>& totals) {
  const Index features = features_.size();
  totals.assign(features + 1, {});
  RowTotals* const sums = totals.data();
  each_row(
      words(), [rows](std::size_t i) { return rows[i]; },
      [&](Index row) {
        const RowTotals own = totals_[row];
        const std::uint16_t* bin = bins_.data() + rows_[row].first_bin;
        do sums[*bin] += own;
        while (*bin++ != features);
      });
  for (Index feature = 0; feature < features; ++feature)
    if (!starts_chain_[feature]) sums[feature] += sums[feature - 1];
  budget_.spend(sums[features].rows * Cost(6 + bins_.size() / rows_.size()) + 3 * features);
}

void PairTable::count(const Word* rows, const Word* with, const Word* without, int sign,
                      void* matrix) {
  Index *const listed = listed_.data(), size = 0;
  each_row(
      words(), [=](std::size_t i) { return rows[i] & with[i] & ~(without ? without[i] : 0); },
      [&](Index row) { listed[size++] = row; });
  const Cost counting = size * row_work_;
  const Cost tallying = size * row_tally_work_ + Cost(shape_.bytes / lane_bytes(shape_.max_value));
  if (tallying < counting)
    kernels_->tally_pairs(layout_, listed, size, sign, tallies_.reserve(shape_.bytes), matrix);
  else
    kernels_->count_pairs(layout_, listed, size, sign, matrix);
  budget_.spend(std::min(counting, tallying) + Cost(2 * words()));
}

void PairTable::copy(const void* from, void* to) {
  from ? std::memcpy(to, from, shape_.bytes) : std::memset(to, 0, shape_.bytes);
  budget_.spend(copy_work());
}

void PairTable::subtract(const void* matrix, const void* without, void* rest) {
  kernels_->subtract_pairs(layout_, matrix, without, rest);
  budget_.spend(copy_work());
}

void PairTable::score(MatrixDifference rows, PairScores& scores) {
  kernels_->score_pairs(layout_, rows.matrix, rows.without, scores);
  budget_.spend(copy_work() + 100 + (scores.by_lane ? 30 * features_.size() : 0));
}

std::array<Index, 2> PairTable::best_stumps(MatrixDifference rows, const PairScores& scores,
                                            Index root) {
  const std::size_t features = features_.size(), planes = shape_.planes;
  with_root_.resize(features * planes);
  kernels_->read_pairs(layout_, rows.matrix, rows.without, root, with_root_.data());
  budget_.spend(Cost(8 * with_root_.size()));
  std::array<Index, 2> best{};
  Cost most[2] = {-1, -1};
  for (Index feature = 0; feature < features; ++feature) {
    Cost leaves[4] = {};
    for (std::size_t plane = 0; plane < planes; ++plane) {
      const Cost* const inside = scores.by_lane + (4 + plane) * shape_.words * kLanes;
      const Cost both = with_root_[feature * planes + plane];
      const Cost root_only = inside[root] - both;
      const Cost amounts[4] = {both, root_only, inside[feature] - both,
                               inside[features] - inside[feature] - root_only};
      for (int leaf = 0; leaf < 4; ++leaf)
        leaves[leaf] = std::max(leaves[leaf], std::abs(amounts[leaf]));
    }
    for (const int side : {0, 1})
      if (const Cost score = leaves[2 * side] + leaves[2 * side + 1] - cut_costs_[feature];
          score > most[side])
        most[side] = score, best[side] = feature;
  }
  return best;
}

}  // namespace certlearn::tree
