#include "card/moves/scan.hpp"

#include <cmath>
#include <numeric>

namespace certlearn::card {
namespace {

// A category's excess is shrunk by this much variance before categories are put in order.
constexpr double kShrinkage = 1;
// A cut is passed over if the one beside it gains this much more.
constexpr float kNearlyAsGood = 0.3f;

using Moments = std::array<Moment, kMostConditions + 2>;

void add(Moment* sum, const Moment* more, int width, Moment times = 1) {
  for (int i = 0; i < width; ++i) sum[i] += times * more[i];
}

}  // namespace

Scan::Scan(const Table& table, const Kernels& kernels) : table_(table), kernels_(kernels) {
  for (const RankedInput& column : table.columns) {
    const Bin fullest = column.bins[column.fullest];
    rows_read_ += table.rows - (column.starts[fullest.end] - column.starts[fullest.begin]);
  }
}

std::int64_t Scan::work() const {
  return std::int64_t(rows_read_ + 8 * std::size_t{table_.rows}) * width_ / 12 +
         std::int64_t(candidates_.size()) * (30 + 4 * fit_.size);
}

void Scan::run(const std::vector<Condition>& conditions, const Partition& partition,
               const Logistic& logistic, const Slopes& slopes) {
  set_moments(partition, logistic, slopes);
  candidates_.clear(), sums_.clear(), signs_.clear(), charges_.clear(), own_charges_.clear();
  for (const Condition& own : conditions) own_charges_.push_back(float(table_.charge_of(own)));
  own_charges_.push_back(0);
  for (Index index = 0; index < table_.columns.size(); ++index) {
    const RankedInput& column = table_.columns[index];
    if (column.bins.size() < 2) continue;
    sum_bins(column);
    column.is_text ? add_sets(index, conditions) : add_cuts(index);
  }
  const std::size_t padded = (candidates_.size() + kStrip - 1) / kStrip * kStrip;
  sums_.resize(padded * width_), signs_.resize(padded), gains_.resize(padded * (fit_.size + 1));
  kernels_.estimate_gains(fit_, sums_.data(), width_, signs_.data(), padded, gains_.data());
}

void Scan::set_moments(const Partition& partition, const Logistic& logistic, const Slopes& slopes) {
  const Cells& cells = partition.cells();
  const int size = fit_.size = cells.size;
  width_ = (size + 2 + kMomentBlock - 1) / kMomentBlock * kMomentBlock;
  slopes_ = slopes;

  // No set of rows has a residual or a variance much above the weight of the rarer label.
  const double rarer = std::min(table_.positive, table_.weight - table_.positive);
  const double scale = std::ldexp(1.0, 29 - std::ilogb(std::max(rarer, 1e-5 * table_.weight)));
  double variance = 1e-9, third = 0;
  risks_.resize(2 * cells.patterns.size());
  for (std::size_t cell = 0; cell < cells.patterns.size(); ++cell) {
    double z = slopes[0];
    for (int j = 0; j < size; ++j) z += (cells.patterns[cell] >> j & 1) * slopes[j + 1];
    const double risk = 1 / (1 + std::exp(-z)), own = risk * (1 - risk);
    risks_[2 * cell] = risk * scale, risks_[2 * cell + 1] = own * scale;
    // Whole numbers, so that a row of weight 2 is exactly two rows.
    if (table_.weight <= 1e3 * table_.rows)
      for (const std::size_t i : {2 * cell, 2 * cell + 1}) risks_[i] = std::floor(risks_[i] + 0.5);
    variance += cells.masses[cell].weight * own;
    third += cells.masses[cell].weight * own * (1 - 2 * risk);
  }
  Moment* const moments = moments_.reserve(std::size_t{table_.rows} * width_);
  kernels_.row_moments(table_.rows, partition.cell_of_row().data(), cells.patterns.data(),
                       risks_.data(), table_.weights.data(), table_.positives.data(), scale, width_,
                       moments);
  total_.resize(width_);
  kernels_.sum_moments(moments, width_, table_.columns[0].order.data(), table_.rows, total_.data());

  Matrix inverse;
  logistic.invert(inverse);
  fit_.unit = float(1 / scale), fit_.ridge = float(logistic.ridge());
  fit_.residual = float(std::int32_t(total_[0]) / scale);
  fit_.variance = float((total_[1] + 1.0) / scale), fit_.skew = float(third / variance);
  for (int j = 0; j < size; ++j) {
    fit_.slopes[j] = float(slopes[j + 1]);
    fit_.means[j] = float(total_[j + 2] / (total_[1] + 1.0));
    for (int i = 0; i < size; ++i) fit_.covariance[j][i] = float(inverse[j + 1][i + 1]);
  }
}

// The fullest bin is what the others leave of the total.
void Scan::sum_bins(const RankedInput& column) {
  bin_sums_.resize(column.bins.size() * width_);
  Moment* const fullest = &bin_sums_[column.fullest * width_];
  std::copy(total_.begin(), total_.end(), fullest);
  for (std::size_t bin = 0; bin < column.bins.size(); ++bin) {
    if (bin == column.fullest) continue;
    const Index begin = column.starts[column.bins[bin].begin];
    const Index end = column.starts[column.bins[bin].end];
    Moment* const sum = &bin_sums_[bin * width_];
    kernels_.sum_moments(moments_.data(), width_, &column.order[begin], end - begin, sum);
    add(fullest, sum, width_, Moment(-1));
  }
}

void Scan::offer(const Condition& condition, const Moment* sum) {
  if (!table_.leaves_enough(table_.weight_of(condition))) return;
  candidates_.push_back(condition);
  sums_.insert(sums_.end(), sum, sum + width_);
  signs_.push_back(float(table_.sign_of(condition)));
  charges_.push_back(float(table_.charge_of(condition)));
}

// Each cut with the missing values above it; then those alone, and each cut with them below.
void Scan::add_cuts(Index index) {
  const RankedInput& column = table_.columns[index];
  const std::size_t known = column.bins.size() - column.has_missing();
  for (int below = 0; below <= int(column.has_missing()); ++below) {
    Condition condition{index, 0, below, {column.missing()}};
    Moments sum{};
    if (below) add(sum.data(), &bin_sums_[known * width_], width_), offer(condition, sum.data());
    for (std::size_t bin = 0; bin + 1 < known; ++bin) {
      add(sum.data(), &bin_sums_[bin * width_], width_);
      condition.cut = column.bins[bin].end;
      offer(condition, sum.data());
    }
  }
}

// Each category; the few with the highest excess, and the lowest; and each of the card's own sets
// with one more or one fewer. A text column's bins are its ranks.
void Scan::add_sets(Index index, const std::vector<Condition>& conditions) {
  const Index count = Index(table_.columns[index].bins.size());
  const auto offer_set = [&](const Condition& set) {
    if (set.named == 0 || 2 * Index(set.named) > count) return;
    Moments sum{};
    for (int i = 0; i < set.named; ++i)
      add(sum.data(), &bin_sums_[std::size_t{set.ranks[i]} * width_], width_);
    offer(set, sum.data());
  };
  for (Index rank = count == 2; rank < count; ++rank) offer_set({index, 0, 1, {rank}});
  if (count < 4) return;

  std::vector<std::pair<double, Index>> order(count);
  for (Index rank = 0; rank < count; ++rank) {
    const Moment* const sum = &bin_sums_[std::size_t{rank} * width_];
    order[rank] = {std::int32_t(sum[0]) / (sum[1] + kShrinkage / fit_.unit), rank};
  }
  std::sort(order.begin(), order.end());
  Condition lowest{index}, highest{index};
  for (Index i = 0; i < std::min<Index>(kLargestSet, count / 2); ++i) {
    lowest = lowest.toggled(order[i].second),
    highest = highest.toggled(order[count - 1 - i].second);
    if (i) offer_set(lowest), offer_set(highest);
  }
  for (const Condition& own : conditions)
    for (Index rank = 0; own.column == index && rank < count; ++rank)
      if (own.names(rank) ? own.named > 2 : own.named < kLargestSet) offer_set(own.toggled(rank));
}

void Scan::collect(int dropped, double least, const std::vector<char>& allowed,
                   std::vector<Move>& moves) const {
  const float* const gains = gains_.data() + dropped * signs_.size();
  const float floor = float(least) - own_charges_[dropped];
  for (Index i = 0; i < candidates_.size(); ++i) {
    if (!(gains[i] - charges_[i] > floor) || !allowed[candidates_[i].column]) continue;
    const auto beaten_by = [&](Index other) {
      return other < candidates_.size() && candidates_[i].cut && candidates_[other].cut &&
             candidates_[other].column == candidates_[i].column &&
             gains[other] > std::max(gains[i], dropped < fit_.size ? 0 : gains[i]) + kNearlyAsGood;
    };
    if (!beaten_by(i - 1) && !beaten_by(i + 1))
      moves.push_back({dropped, i, double(gains[i]) - charges_[i] + own_charges_[dropped]});
  }
}

// The least of the parabola that `estimate_gains` used, with a long step cut short.
Slopes Scan::start(const Move& move) const {
  const int size = fit_.size, dropped = move.dropped;
  const Moment* const sum = &sums_[std::size_t{move.candidate} * width_];
  const double variance = sum[1] * double(fit_.unit), share = variance / fit_.variance;
  double shared[kMostConditions], along[kMostConditions], shifts[kMostConditions] = {};
  double left = variance * (1 - share), excess = std::int32_t(sum[0]) * double(fit_.unit);
  for (int j = 0; j < size; ++j)
    shared[j] = sum[j + 2] * double(fit_.unit) - fit_.means[j] * variance;
  for (int j = 0; j < size; ++j) {
    along[j] = std::inner_product(shared, shared + size, fit_.covariance[j], 0.0);
    left -= along[j] * shared[j];
  }
  if (dropped < size) {
    const float* const covariance = fit_.covariance[dropped];
    const double taken = along[dropped] / covariance[dropped];
    excess += taken * fit_.slopes[dropped], left += taken * along[dropped];
    for (int j = 0; j < size; ++j) {
      shifts[j] = -double(fit_.slopes[dropped]) * covariance[j] / covariance[dropped];
      along[j] -= taken * covariance[j];
    }
  }
  const double longest = dropped < size ? std::max(2.5, std::abs(slopes_[dropped + 1])) : 2.5;
  const double step = std::clamp(excess / (std::max(left, 0.0) + fit_.ridge), -longest, longest);
  Slopes start{};
  start[0] = slopes_[0] - share * step;
  int place = 1;
  for (int j = 0; j < size; ++j) {
    const double shift = shifts[j] - along[j] * step;
    start[0] -= fit_.means[j] * shift;
    if (j != dropped) start[place++] = slopes_[j + 1] + shift;
  }
  start[place] = step;
  return start;
}

}  // namespace certlearn::card
