#include "stops.hpp"

#include <algorithm>

namespace certlearn::tree {

void Stops::find(const Node& node) {
  const bool tolled = node.prices().has_tolls();
  const std::size_t most = node.entries() + node.axes().size();
  Index* const stops = stops_.reserve(most);
  Index* const labels = stop_labels_.reserve(most);
  Cost* const tolls = tolled ? tolls_.reserve(most) : nullptr;
  axes_.clear();
  count_ = 0;
  for (const Index a : node.axes()) {
    Cost* const axis_tolls = tolled ? tolls + count_ : nullptr;
    const Axis& axis = node.axis(a);
    axes_.push_back({node.rows(a), stops + count_, labels + count_, axis_tolls, axis.categorical,
                     axis.categorical && axis.missing_passes});
    count_ += find_along(node, a, stops + count_, labels + count_, axis_tolls);
    stops[count_++] = kLastStop;
  }
}

Index Stops::find_along(const Node& node, Index axis, Index* stops, Index* stop_labels,
                        Cost* tolls) {
  const Index size = node.size(), last = size - 1;
  const Index *const rows = node.rows(axis), *const ranks = node.ranks(axis);
  const bool categorical = node.axis(axis).categorical;
  Index* const labels = labels_.reserve(size);
  if (node.classes() == 2)
    for (Index i = 0, second = node.class_ends()[0]; i < size; ++i) labels[i] = rows[i] >= second;
  else
    for (Index i = 0; i < size; ++i) labels[i] = node.labels()[rows[i]];

  unsigned char* const flags = flags_.reserve(size);
  flag_useful_cuts(node, axis);
  if (tolls) flag_cheap_cuts(node, axis, stops);
  // The sweep for two classes reads running sums. The others take one class at a time.
  const bool by_class = categorical || node.classes() != 2;
  if (by_class)
    for (std::size_t i = 0; i < last; ++i) flags[i] |= labels[i] != labels[i + 1];
  flags[last] = by_class;

  const Index count = node.setting().kernels.flagged(flags, size, stops);
  if (by_class) {
    for (Index s = 0; s < count; ++s) stop_labels[s] = labels[stops[s]];
    for (Index s = 0; s + 1 < count; ++s)
      stops[s] |= ranks[stops[s]] == ranks[stops[s] + 1] ? kNoCut : 0;
    if (!categorical) stops[count - 1] |= kNoCut;
  }
  for (Index s = 0; tolls && s < count; ++s)
    tolls[s] = stops[s] & kNoCut ? 0 : toll_at_.data()[stops[s]];
  return count;
}

// A stump gains nothing by cutting between two rows of one class: moving the cut one way or the
// other is no worse, for any subset of the rows. That needs both rows to be alone at their ranks,
// or the cut could not move by one row. It does not hold for the splits above a stump.
void Stops::flag_useful_cuts(const Node& node, Index axis) {
  const std::size_t last = node.size() - 1;
  const Index *const ranks = node.ranks(axis), *const labels = labels_.data();
  unsigned char* const flags = flags_.data();
  const bool every_cut = node.axis(axis).categorical;
  for (std::size_t i = 1; i + 1 < last; ++i) {
    const bool tied = (ranks[i - 1] == ranks[i]) | (ranks[i + 1] == ranks[i + 2]);
    flags[i] = (ranks[i] != ranks[i + 1]) & (every_cut | tied | (labels[i] != labels[i + 1]));
  }
  flags[0] = ranks[0] != ranks[1];
  flags[last - 1] = ranks[last - 1] != ranks[last];
}

// A cut that was passed over is needed after all if moving it either way raises its toll.
void Stops::flag_cheap_cuts(const Node& node, Index axis, Index* boundaries) {
  const Index last = node.size() - 1;
  const Index* const ranks = node.ranks(axis);
  Index count = 0;
  for (Index i = 0; i < last; ++i) {
    boundaries[count] = i;
    count += ranks[i] != ranks[i + 1];
  }
  if (node.axis(axis).categorical) boundaries[count++] = last;

  Cost* const toll = toll_at_.reserve(node.size());
  const Cost prohibitive = node.weight() * node.prices().unit();  // Keeps tolls within a lane.
  for (Index b = 0; b < count; ++b) {
    const Index i = boundaries[b];
    toll[i] = std::min(prohibitive, node.prices().toll(node.cut_of({axis, i + 1})));
  }
  for (Index b = 1; b + 1 < count; ++b)
    flags_.data()[boundaries[b]] |=
        toll[boundaries[b]] < std::max(toll[boundaries[b - 1]], toll[boundaries[b + 1]]);
}

}  // namespace certlearn::tree
