#include "card/moves/slide.hpp"

namespace certlearn::card {

bool slide_cuts(const Table& table, const Partition& partition, const Calibrated& card,
                double least_saving, std::vector<Condition>& conditions) {
  const auto can_slide = [&](const Condition& condition) {
    const RankedInput& column = table.columns[condition.column];
    return condition.cut && column.bins.size() - column.has_missing() < column.missing();
  };
  if (std::none_of(conditions.begin(), conditions.end(), can_slide)) return false;

  // Totals are counted from the least possible, so that they index `if_negative`.
  int least = 0, most = 0;
  for (const int points : card.points) (points < 0 ? least : most) += points;
  std::vector<double> if_negative;
  for (int total = least; total <= most; ++total)
    if_negative.push_back(loss_at(card.intercept + card.scale * total, {1, 0}));
  std::vector<int> of_cell, totals(table.rows);
  for (const Pattern pattern : partition.cells().patterns)
    of_cell.push_back(total_of(pattern, card.points) - least);
  for (Index row = 0; row < table.rows; ++row) totals[row] = of_cell[partition.cell_of_row()[row]];

  bool moved = false;
  for (std::size_t j = 0; j < conditions.size(); ++j) {
    if (!can_slide(conditions[j])) continue;
    Condition& condition = conditions[j];
    const RankedInput& column = table.columns[condition.column];
    const double missing = condition.named ? column.weight_of(column.missing()) : 0;
    Index best = condition.cut;
    double lowest = -least_saving - 1e-6;
    for (const int way : {1, -1}) {
      const int points = way * card.points[j];
      double change = 0;
      for (Index cut = condition.cut + way; cut > 0 && cut < column.missing(); cut += way) {
        const Index rank = cut - (way > 0);
        for (Index place = column.starts[rank]; place < column.starts[rank + 1]; ++place) {
          const Index row = column.order[place];
          const int total = totals[row];
          change += table.weights[row] * (if_negative[total + points] - if_negative[total]) -
                    table.positives[row] * (card.scale * points);
        }
        if (change < lowest && table.leaves_enough(column.below[cut] + missing))
          lowest = change - 1e-6, best = cut;
      }
    }
    const auto [low, high] = std::minmax(best, condition.cut);
    const int points = best > condition.cut ? card.points[j] : -card.points[j];
    for (Index place = column.starts[low]; place < column.starts[high]; ++place)
      totals[column.order[place]] += points;
    moved |= best != condition.cut;
    condition.cut = best;
  }
  return moved;
}

}  // namespace certlearn::card
