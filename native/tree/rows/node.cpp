#include "tree/rows/node.hpp"

#include <algorithm>
#include <numeric>

namespace certlearn::tree {

void Node::begin_rows(Index most) {
  size_ = 0;
  weight_ = forced_weight_ = 0;
  class_ends_.clear();
  class_weights_.clear();
  table_labels_.clear();
  labels_.reserve(most);
  origins_.reserve(most);
  if (heaviest_ > 1) weights_.reserve(most);
}

// The rows from `size_` up to `end`, whose weights are in place, are one class.
void Node::end_class(Index table_label, Index end) {
  if (end == size_) return;
  const Cost weight =
      weights() ? std::accumulate(weights() + size_, weights() + end, Cost{0}) : end - size_;
  std::fill(labels_.data() + size_, labels_.data() + end, classes());
  class_ends_.push_back(end);
  class_weights_.push_back(weight);
  table_labels_.push_back(table_label);
  weight_ += weight;
  size_ = end;
}

void Node::hold_table(const std::int32_t* labels) {
  const Cost* const weights = context_.weights;
  const Index classes = context_.classes;
  const RankedTable& table = context_.table;
  std::vector<Index> next(std::size_t{classes} + 1);
  for (Index row = 0; row < table.rows(); ++row) {
    next[Index(labels[row]) + 1] += !weights || weights[row] > 0;
    if (weights) heaviest_ = std::max(heaviest_, weights[row]);
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  begin_rows(next.back());
  Index *const origin = origins_.data(), *const renumbered = renumbered_.reserve(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    renumbered[row] = kDropped;
    if (weights && weights[row] == 0) continue;
    const Index number = renumbered[row] = next[Index(labels[row])]++;
    origin[number] = row;
    if (heaviest_ > 1) weights_.data()[number] = weights[row];
  }
  for (Index label = 0; label < classes; ++label) end_class(label, next[label]);

  rows_.reserve(table.axes().size() * size_);
  ranks_.reserve(table.axes().size() * size_);
  starts_.resize(table.axes().size());
  std::size_t used = 0;
  for (Index a = 0; a < table.axes().size() && size_ > 0; ++a) {
    // An earlier axis makes the same split for no more.
    if (axis(a).same_as && prices().of({*axis(a).same_as, 0}) <= prices().of({a, 0})) continue;
    if (axis(a).categorical)
      list_categories(a, rows_.data() + used, ranks_.data() + used);
    else if (axis(a).order)
      list_numbers(a, rows_.data() + used, ranks_.data() + used);
    else
      list_yes_no(a, rows_.data() + used, ranks_.data() + used);
    keep_if_useful(a, used);
  }
}

void Node::list_numbers(Index a, Index* rows, Index* ranks) const {
  const Index* const renumbered = renumbered_.data();
  std::size_t kept = 0;
  Index rank = ~Index{0};
  for (const Index *entry = axis(a).order, *end = entry + context_.table.rows(); entry != end;
       ++entry) {
    const Index row = rows[kept] = renumbered[*entry & ~kNewRank];
    ranks[kept] = rank += *entry / kNewRank;
    kept += row != kDropped;
  }
}

// The rows of rank 1 wait in `ranks` until the others have been listed.
void Node::list_yes_no(Index a, Index* rows, Index* ranks) const {
  const Index *const rank_of = axis(a).ranks, *const origin = origins();
  const std::size_t size = size_;
  std::size_t highs = 0;
  for (std::size_t row = 0; row < size; ++row) {
    const Index rank = rank_of[origin[row]];
    rows[row - highs] = ranks[highs] = Index(row);
    highs += rank;
  }
  std::copy_n(ranks, highs, rows + size - highs);
  std::fill_n(std::fill_n(ranks, size - highs, 0), highs, 1);
}

void Node::list_categories(Index a, Index* rows, Index* ranks) const {
  const Index *const rank_of = axis(a).ranks, *const origin = origins();
  std::vector<Index> next(std::size_t{axis(a).levels} + 1);
  for (Index row = 0; row < size_; ++row) ++next[rank_of[origin[row]] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index row = 0, size = size_; row < size; ++row) {
    const Index rank = rank_of[origin[row]], position = next[rank]++;
    rows[position] = row;
    ranks[position] = rank;
  }
}

void Node::mark_forced_errors() {
  // Refine groups of equal rows, one axis at a time.
  std::vector<Index> group(size_), met_at(size_), renamed(size_);
  Index groups = 1;
  for (const Index a : axes_) {
    std::fill(met_at.begin(), met_at.end(), kDropped);
    groups = 0;
    for (Index i = 0; i < size_; ++i) {
      Index& mine = group[rows(a)[i]];
      if (met_at[mine] != ranks(a)[i]) renamed[mine] = groups++;
      met_at[mine] = ranks(a)[i];
      mine = renamed[mine];
    }
    if (groups == size_) return;
  }
  std::vector<Cost> running(groups), most(groups);
  std::vector<Index> counting(groups), winner(groups);
  for (Index row = 0; row < size_; ++row) {
    const Index g = group[row], label = labels()[row];
    running[g] = (counting[g] == label ? running[g] : 0) + weight_of(row);
    counting[g] = label;
    if (running[g] > most[g]) most[g] = running[g], winner[g] = label;
  }
  std::vector<Cost> forced(context_.table.rows());
  for (Index row = 0; row < size_; ++row)
    if (labels()[row] != winner[group[row]])
      forced_weight_ += forced[origins()[row]] = weight_of(row);
  forced_ = std::make_shared<std::vector<Cost>>(std::move(forced));
}

void Node::hold_side(const Node& parent, Cut cut, Side side) {
  path_ = parent.path_;
  extend(path_, cut, side);
  Index* const marks = renumbered_.reserve(parent.size_);
  const Index* const origins = parent.origins();
  const Axis& along = axis(cut.axis);
  for (Index row = 0, size = parent.size_; row < size; ++row)
    marks[row] = Index(along.passes(origins[row], cut.threshold) == (side == kThen)) - 1;
  hold_marked(parent);
}

void Node::hold_span(const Node& parent, Index a, Span span) {
  path_ = parent.path_;
  if (span.begin > 0) extend(path_, parent.cut_of({a, span.begin}), kOtherwise);
  if (span.end < parent.size_) extend(path_, parent.cut_of({a, span.end}), kThen);
  Index* const marks = renumbered_.reserve(parent.size_);
  std::fill(marks, marks + parent.size_, kDropped);
  for (Index i = span.begin; i < span.end; ++i) marks[parent.rows(a)[i]] = 0;
  hold_marked(parent);
}

void Node::hold_all_but(const Node& parent, const Index* left_out) {
  Index* const marks = renumbered_.reserve(parent.size_);
  const Index* const origins = parent.origins();
  for (Index row = 0, size = parent.size_; row < size; ++row)
    marks[row] = Index(left_out[origins[row]] == kDropped) - 1;
  hold_marked(parent);
}

// `renumbered_` holds 0 for each of the parent's rows that is kept, and `kDropped` for the rest.
void Node::hold_marked(const Node& parent) {
  unsorted_from_ = &parent;
  heaviest_ = parent.heaviest_;
  begin_rows(parent.size_);
  Index *const renumbered = renumbered_.data(), *const origins = origins_.data();
  const Index* const parent_origins = parent.origins();
  for (Index label = 0, begin = 0; label < parent.classes(); ++label) {
    const Index end = parent.class_ends_[label];
    if (const Cost* const from = parent.weights())
      for (Index row = begin, next = size_; row < end; ++row) {
        weights_.data()[next] = from[row];
        next += renumbered[row] + 1;
      }
    Index next = size_;
    for (Index row = begin; row < end; ++row) {
      const Index mark = renumbered[row];
      renumbered[row] = mark | next;
      origins[next] = parent_origins[row];
      next += mark + 1;  // Adds 0 for a dropped row.
    }
    end_class(parent.table_labels_[label], next);
    begin = end;
  }
  if (parent.forced_weight_ == 0) return;
  if (forced_ != parent.forced_) forced_ = parent.forced_;
  for (Index row = 0; row < size_; ++row) forced_weight_ += (*forced_)[origins[row]];
}

void Node::sort(const Columns* only) {
  if (is_sorted()) return;
  const Node& parent = *unsorted_from_;
  unsorted_from_ = nullptr;
  const std::size_t most = std::min(parent.axes_.size(), only ? 2 * only->size() : SIZE_MAX);
  rows_.reserve(most * size_);
  ranks_.reserve(most * size_);
  starts_.resize(parent.starts_.size());
  axes_.clear();
  std::size_t used = 0;
  for (const Index a : parent.axes_) {
    if (size_ == 0 || (only && only->count(axis(a).column) == 0)) continue;
    context_.kernels.filter(parent.rows(a), parent.ranks(a), parent.size_, renumbered_.data(),
                            rows_.data() + used, ranks_.data() + used);
    keep_if_useful(a, used);
  }
}

void Node::keep_if_useful(Index a, std::size_t& used) {
  starts_[a] = used;
  const bool constant = ranks(a)[0] == ranks(a)[size_ - 1];
  // With no missing value here, the plain axis makes the same splits, and never costs more.
  const bool repeats_plain_axis = axis(a).missing_passes && ranks(a)[0] != 0;
  if (constant || repeats_plain_axis) return;
  axes_.push_back(a);
  used += size_;
}

Path Node::path_to(Cut cut, Side side) const {
  Path path = path_;
  extend(path, cut, side);
  return path;
}

void Node::extend(Path& path, Cut cut, Side side) const {
  const std::uint64_t kind = 2 * std::uint64_t{cut.axis} + side, test = kind << 32 | cut.threshold;
  if (!axis(cut.axis).categorical)  // A tighter cut on the same axis replaces the earlier.
    for (std::uint64_t& earlier : path)
      if (earlier >> 32 == kind) return void(earlier = test);
  path.insert(std::upper_bound(path.begin(), path.end(), test), test);
}

Cost Node::leaf_cost() const {
  if (class_weights_.empty()) return 0;
  const Cost commonest = *std::max_element(class_weights_.begin(), class_weights_.end());
  return (weight_ - commonest) * prices().unit();
}

// Most runs of one value are short, so these two use exponential search.
Index Node::end_of_run(Index a, Index position) const {
  const Index* const rank = ranks(a);
  std::size_t step = 1;
  for (; step < size_ - position && rank[position + step] == rank[position]; step *= 4)
    position += Index(step);
  for (auto unknown = Index(std::min<std::size_t>(step, size_ - position)); unknown > 1;
       unknown -= unknown / 2)
    position += rank[position + unknown / 2] == rank[position] ? unknown / 2 : 0;
  return position + 1;
}

Index Node::start_of_run(Index a, Index position) const {
  const Index* const rank = ranks(a);
  std::size_t step = 1;
  for (; step <= position && rank[position - step] == rank[position]; step *= 4)
    position -= Index(step);
  for (auto unknown = Index(std::min<std::size_t>(step, position + 1)); unknown > 1;
       unknown -= unknown / 2)
    position -= rank[position - unknown / 2] == rank[position] ? unknown / 2 : 0;
  return position;
}

std::array<Span, 2> Node::spans(Split split, Side side) const {
  Index missing = 0, begin = 0;
  if (axis(split.axis).categorical) {
    begin = boundary_until(split.axis, split.position - 1);
    if (axis(split.axis).missing_passes && begin > 0) missing = boundary_from(split.axis, 1);
  }
  if (side == kThen) return {{{0, missing}, {begin, split.position}}};
  return {{{missing, begin}, {split.position, size_}}};
}

Index Node::then_size(Split split) const {
  const auto [missing, rest] = spans(split, kThen);
  return missing.end + rest.end - rest.begin;
}

Cut Node::cheapest_cut(Split first, Index last) const {
  const Index* const rank = ranks(first.axis);
  if (axis(first.axis).categorical) return {first.axis, rank[first.position - 1]};
  return prices().cheapest(first.axis, rank[first.position - 1], rank[last] - 1);
}

Split Node::split_of(Cut cut) const {
  const Axis& along = axis(cut.axis);
  // A cut chosen for more rows may let missing values pass where there are none, or join them to a
  // category that is absent. The plain axis then makes the same split.
  if (along.missing_passes && !has_axis(cut.axis))
    return split_of({cut.axis - 1, cut.threshold - !along.categorical});
  const Index* const rank = ranks(cut.axis);
  const auto position = Index(std::upper_bound(rank, rank + size_, cut.threshold) - rank);
  if (along.missing_passes && along.categorical && rank[position - 1] != cut.threshold)
    return split_of({cut.axis - 1, 0});
  return {cut.axis, position};
}

}  // namespace certlearn::tree
