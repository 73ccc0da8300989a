#include "tree/binary/subset.hpp"

namespace certlearn::tree {

void Subset::reserve_matrices(bool keep_matrices) {
  kept_.assign(keep_matrices ? table_.features().size() : 0, nullptr);
  memory_.reserve((2 + kept_.size()) * table_.shape().bytes);
  moved_to_ = kNoFeature;
  all_ = other_ = nullptr;
}

void Subset::hold_all(bool keep_matrices) {
  reserve_matrices(keep_matrices);
  const Word* const rows = table_.rows_with(table_.features().size());
  rows_.assign(rows, rows + table_.words());
  table_.sum_by_feature(rows, totals_);
  table_.copy(nullptr, slot(0));
  table_.count(rows, rows, nullptr, 1, slot(0));
  matrix_ = slot(0);
}

void Subset::hold_feature(Subset& all, Index feature) {
  reserve_matrices(!all.kept_.empty());
  rows_.assign(table_.rows_with(feature), table_.rows_with(feature) + table_.words());
  table_.sum_by_feature(rows_.data(), totals_);
  matrix_ = all.matrix_with(feature);
}

void Subset::hold_rest(Subset& all, Subset& other) {
  reserve_matrices(false);
  rows_ = all.rows_;
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i] &= ~other.rows_[i];
  totals_ = all.totals_;
  for (std::size_t i = 0; i < totals_.size(); ++i) totals_[i] = totals_[i] - other.totals_[i];
  table_.subtract(all.matrix_, other.matrix_, slot(0));
  matrix_ = slot(0);
  if (!other.kept_.empty()) all_ = &all, other_ = &other;
}

const void* Subset::matrix_with(Index feature) {
  if (!kept_.empty()) return kept(feature);
  if (feature == moved_to_) return slot(1);
  if (other_)
    table_.subtract(all_->kept(feature), other_->kept(feature), slot(1));
  else
    move_to(feature);
  moved_to_ = feature;
  return slot(1);
}

const void* Subset::kept(Index feature) {
  if (kept_[feature]) return kept_[feature];
  const bool starts = table_.features().starts_chain(feature);
  const void* const before = starts ? nullptr : kept(feature - 1);
  if (before && totals_[feature].rows == totals_[feature - 1].rows) return kept_[feature] = before;
  void* const matrix = slot(2 + std::size_t{feature});
  table_.copy(before, matrix);
  table_.count(rows_.data(), table_.rows_with(feature),
               starts ? nullptr : table_.rows_with(feature - 1), 1, matrix);
  return kept_[feature] = matrix;
}

void Subset::move_to(Index feature) {
  const Word* const to = table_.rows_with(feature);
  if (moved_to_ != kNoFeature) {
    const Cost held = totals_[moved_to_].rows, wanted = totals_[feature].rows;
    const bool nested =
        table_.features()[feature].chain.begin == table_.features()[moved_to_].chain.begin;
    const Cost differing = nested ? std::abs(wanted - held) : wanted + held;  // At most.
    if ((differing - wanted) * table_.row_work() < table_.copy_work()) {
      const Word* const from = table_.rows_with(moved_to_);
      if (!nested || feature < moved_to_) table_.count(rows_.data(), from, to, -1, slot(1));
      if (!nested || feature > moved_to_) table_.count(rows_.data(), to, from, 1, slot(1));
      return;
    }
  }
  table_.copy(nullptr, slot(1));
  table_.count(rows_.data(), to, nullptr, 1, slot(1));
}

}  // namespace certlearn::tree
