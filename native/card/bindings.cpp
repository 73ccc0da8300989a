// bindings.cpp: certlearn._card. Checks the arrays, releases the GIL and calls the search.
#include <cmath>
#include <numeric>

#include "card/search.hpp"
#include "common/python.hpp"
#include "common/ranking.hpp"

using namespace certlearn;
using namespace certlearn::card;

namespace {

// Cells, whether they are categories, the direction of risk, and whether the column is required.
using GivenColumn = std::tuple<Array<double>, bool, int, bool>;
// Points, column, the values on both sides of a cut, the values named, whether missing holds.
using FoundTerm =
    std::tuple<int, Index, std::optional<std::pair<double, double>>, std::vector<double>, bool>;
// Terms, scale, intercept, mean log loss.
using FoundCard = std::tuple<std::vector<FoundTerm>, double, double, double>;

constexpr int kMostPoints = 100;

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (auto set = supported_kernels(); *set; ++set) names.emplace_back((*set)->name);
  return names;
}

const Kernels& kernels_named(const std::optional<std::string>& name) {
  auto set = supported_kernels();
  while (*set && name && *name != (*set)->name) ++set;
  require(*set, "this processor lacks that instruction set");
  return **set;
}

FoundCard found_card(const Card& card, const Table& table, double ridge) {
  std::vector<FoundTerm> terms;
  double loss = card.fit.loss;
  for (std::size_t j = 0; j < card.conditions.size(); ++j) {
    const Condition& condition = card.conditions[j];
    const RankedInput& column = table.columns[condition.column];
    auto& [points, index, gap, named, missing] = terms.emplace_back();
    points = card.fit.points[j], index = condition.column;
    if (condition.cut) gap = {column.values[condition.cut - 1], column.values[condition.cut]};
    missing = condition.names(column.missing());
    for (int i = 0; i < condition.named - missing; ++i)
      named.push_back(column.values[condition.ranks[i]]);
    loss -= ridge / 2 * std::pow(card.fit.scale * points, 2);
  }
  return {terms, card.fit.scale, card.fit.intercept, loss / table.weight};
}

std::vector<FoundCard> search(const std::vector<GivenColumn>& columns, Array<double> targets,
                              Array<double> weights, int max_conditions, int max_points,
                              int breadth, double per_slide, double least_bin, double ridge,
                              double per_choice, double per_set, double per_turn,
                              std::int64_t work, nb::callable stopped,
                              const std::optional<std::string>& set) {
  const std::size_t rows = targets.size();
  require(!columns.empty() && rows > 0 && rows < kNewRank, "need a column, and 1 to 2^31 rows");
  require(weights.size() == rows, "the arrays' shapes do not match");
  require(0 <= max_conditions && max_conditions <= kMostConditions, "too many conditions");
  require(0 < max_points && max_points <= kMostPoints && breadth > 0, "a setting is out of range");
  for (const double amount : {per_slide, least_bin, ridge, per_choice, per_set, per_turn})
    require(amount >= 0 && amount < 1e18, "a setting is out of range");
  for (std::size_t row = 0; row < rows; ++row)
    require(targets(row) >= 0 && targets(row) <= 1 && weights(row) > 0,
            "a target or a weight is out of range");
  const double total = std::accumulate(weights.data(), weights.data() + rows, 0.0);
  require(total > 1e-3 && total < 1e15, "the weights are too large or too small");
  std::vector<Input> inputs;
  for (const auto& [cells, is_text, direction, required] : columns) {
    require(cells.size() == rows, "the arrays' shapes do not match");
    require(-1 <= direction && direction <= 1, "a direction is -1, 0 or 1");
    inputs.push_back({cells.data(), is_text, direction, required});
  }
  const Settings settings{max_conditions, max_points, breadth, per_slide, least_bin,
                          ridge,          per_choice, per_set, per_turn};
  const Kernels& kernels = kernels_named(set);
  WorkBudget budget = budget_of(work, std::move(stopped));

  nb::gil_scoped_release released;
  const Table table(inputs, targets.data(), weights.data(), Index(rows), settings);
  std::vector<FoundCard> found;
  for (const Card& card : search_cards(table, settings, kernels, budget))
    found.push_back(found_card(card, table, ridge));
  return found;
}

}  // namespace

NB_MODULE(_card, module) {
  module.attr("MOST_CONDITIONS") = kMostConditions;
  module.attr("MOST_POINTS") = kMostPoints;
  module.def("instruction_sets", &instruction_sets);
  module.def("search", &search, "columns"_a, "targets"_a, "weights"_a, nb::kw_only(),
             "max_conditions"_a, "max_points"_a, "breadth"_a, "per_slide"_a, "least_bin"_a,
             "ridge"_a, "per_choice"_a, "per_set"_a, "per_turn"_a, "work"_a, "stopped"_a,
             "instruction_set"_a = nb::none());
}
