// node.hpp: the rows that reach one node of a tree, sorted along every axis.
#pragma once
#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "tree/rows/prices.hpp"
#include "tree/rows/table.hpp"
#include "tree/simd/kernels.hpp"

namespace certlearn::tree {

// What stays the same throughout a search.
struct SearchContext {
  const RankedTable& table;
  const Prices& prices;
  const Kernels& kernels;
  Index classes;
  const Cost* weights;  // By the table's rows; null if all are 1.
};

enum Side { kThen = 0, kOtherwise = 1 };

// A cut applied to one node's rows: the `then` side ends just before `position` in the sorted list.
struct Split {
  Index axis;
  Index position;

  friend bool operator==(Split a, Split b) { return a.axis == b.axis && a.position == b.position; }
};

constexpr Index kAnyAxis = ~Index{0};

using Columns = std::set<Index>;

// The tests on the way to a node, sorted. Equal paths hold equal rows.
using Path = std::vector<std::uint64_t>;

// Rows are numbered afresh in each node, class by class, and the rows of a category stay in that
// order. Only the classes that are present count. A node is reused, to keep its memory.
class Node {
 public:
  explicit Node(const SearchContext& context) : context_(context) {}

  // Takes every row whose weight is above 0.
  void hold_table(const std::int32_t* labels);
  // Finds the rows that no tree gets right, because an equal row of another class outweighs them.
  void mark_forced_errors();
  // These take some rows of a sorted parent. The class weights alone often settle such a node, so
  // its sorted lists are not made until `sort`. The parent must not change before then.
  void hold_side(const Node& parent, Cut cut, Side side);
  void hold_span(const Node& parent, Index axis, Span span);
  // Leaves out the rows that have a label in `left_out`, which goes by the table's rows and is
  // `kDropped` for the rest. No path describes the result, so it must not be cached.
  void hold_all_but(const Node& parent, const Index* left_out);
  // Makes the sorted lists. With `only`, just those of the one or two axes of each such column.
  void sort(const Columns* only = nullptr);
  bool is_sorted() const { return !unsorted_from_; }

  const SearchContext& context() const { return context_; }
  const Prices& prices() const { return context_.prices; }
  const Path& path() const { return path_; }
  Path path_to(Cut cut, Side side) const;
  Index size() const { return size_; }
  Cost weight() const { return weight_; }
  Cost heaviest() const { return heaviest_; }               // No row weighs more.
  const Index* origins() const { return origins_.data(); }  // Each row's number in the table.
  const Index* labels() const { return labels_.data(); }
  const Cost* weights() const { return heaviest_ > 1 ? weights_.data() : nullptr; }
  Cost weight_of(Index row) const { return heaviest_ > 1 ? weights_.data()[row] : 1; }

  Index classes() const { return Index(class_ends_.size()); }
  const std::vector<Index>& class_ends() const { return class_ends_; }
  const std::vector<Cost>& class_weights() const { return class_weights_; }
  Index table_label(Index label) const { return table_labels_[label]; }
  Cost leaf_cost() const;
  // The cost of the errors that every tree makes; see `mark_forced_errors`.
  Cost forced_cost() const { return forced_weight_ * prices().unit(); }
  // One row's part of that. Call it only if `forced_cost` is above 0.
  Cost forced_cost_of(Index row) const { return (*forced_)[origins()[row]] * prices().unit(); }

  // Everything below needs `sort` to have been called.

  // The axes that can split these rows in a way that no other axis does more cheaply.
  const std::vector<Index>& axes() const { return axes_; }
  // The axis itself, or its column's plain axis if this node has no missing value to let pass.
  Index stand_in_for(Index a) const { return axis(a).missing_passes && !has_axis(a) ? a - 1 : a; }
  bool has_axis(Index axis) const { return std::binary_search(axes_.begin(), axes_.end(), axis); }
  std::size_t place_of(Index axis) const { return starts_[axis] / size_; }  // In `axes`.
  std::size_t entries() const { return std::size_t{size_} * axes_.size(); }
  const Axis& axis(Index axis) const { return context_.table.axes()[axis]; }
  const Index* rows(Index axis) const { return rows_.data() + starts_[axis]; }
  const Index* ranks(Index axis) const { return ranks_.data() + starts_[axis]; }

  // The first boundary at or after `position`, and the last at or before it. A boundary is where
  // the rank changes, or the list begins or ends.
  Index boundary_from(Index axis, Index position) const {
    return is_boundary(axis, position) ? position : end_of_run(axis, position);
  }
  Index boundary_until(Index axis, Index position) const {
    return is_boundary(axis, position) ? position : start_of_run(axis, position);
  }
  // The positions of one side. A category, or the missing values that join it, can cut it in two.
  std::array<Span, 2> spans(Split split, Side side) const;
  Index then_size(Split split) const;
  bool divides(Split split) const { return split.position > 0 && then_size(split) < size_; }
  Side smaller_side(Split split) const {
    return 2 * then_size(split) <= size_ ? kThen : kOtherwise;
  }
  // The cheapest cut that makes any split from `first` to the position `last`.
  Cut cheapest_cut(Split first, Index last) const;
  Cut cut_of(Split split) const { return cheapest_cut(split, split.position); }
  // The cut must divide these rows, or lie on one of `axes`.
  Split split_of(Cut cut) const;

 private:
  bool is_boundary(Index axis, Index position) const {
    return position == 0 || position == size_ || ranks(axis)[position - 1] != ranks(axis)[position];
  }
  Index end_of_run(Index axis, Index position) const;
  Index start_of_run(Index axis, Index position) const;
  void begin_rows(Index most);
  void end_class(Index table_label, Index end);
  void list_numbers(Index axis, Index* rows, Index* ranks) const;
  void list_yes_no(Index axis, Index* rows, Index* ranks) const;
  void list_categories(Index axis, Index* rows, Index* ranks) const;
  void keep_if_useful(Index axis, std::size_t& used);
  void extend(Path& path, Cut cut, Side side) const;
  void hold_marked(const Node& parent);

  const SearchContext& context_;
  const Node* unsorted_from_ = nullptr;
  Path path_;
  Index size_ = 0;
  Cost weight_ = 0, heaviest_ = 1, forced_weight_ = 0;
  std::vector<Index> class_ends_, table_labels_, axes_;
  std::vector<Cost> class_weights_;
  std::vector<std::size_t> starts_;
  Buffer<Index> origins_, labels_, renumbered_, rows_, ranks_;
  Buffer<Cost> weights_;
  std::shared_ptr<const std::vector<Cost>> forced_;  // Weights by the table's rows, or null.
};

}  // namespace certlearn::tree
