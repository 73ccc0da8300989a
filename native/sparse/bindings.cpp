// bindings.cpp: certlearn._sparse. The types are described in _sparse.pyi.
#include "common/python.hpp"
#include "sparse/exact/box.hpp"
#include "sparse/exact/card.hpp"
#include "sparse/exact/list.hpp"
#include "sparse/lists/beam_search.hpp"
#include "sparse/sums/round_card.hpp"
#include "sparse/sums/selection.hpp"

using namespace certlearn;
using namespace certlearn::sparse;

namespace {

void make_budget(WorkBudget* place, std::int64_t limit, nb::callable stopped) {
  new (place) WorkBudget(budget_of(limit, std::move(stopped)));
}

// Whether it is text, whether it has a scale, its direction, and whether it is required.
using ColumnTraits = std::tuple<bool, bool, int, bool>;

void make_table(TrainingTable* place, Array<double, 2> cells,
                const std::vector<ColumnTraits>& traits, Array<double, 1> target, int classes,
                int positive, Array<double, 1> weight) {
  const std::size_t rows = target.shape(0);
  require(cells.shape(0) == traits.size() && cells.shape(1) == rows && weight.shape(0) == rows,
          "the arrays differ in length");
  require(rows > 0 && rows < (1u << 31), "need from 1 to 2^31 - 1 rows");
  require(classes == 0 || (classes >= 2 && classes < (1 << 15)), "need 0, or 2 to 32,767 classes");
  require(0 <= positive && positive < std::max(classes, 1), "the positive class is out of range");
  TrainingTable table;
  table.rows = static_cast<int>(rows), table.classes = classes, table.positive = positive;
  table.target.assign(target.data(), target.data() + rows);
  table.weight.assign(weight.data(), weight.data() + rows);
  double squares = 0;
  for (const double share : table.weight) squares += share * share;
  table.inflation = squares / table.rows;
  for (std::size_t row = 0; classes && row < rows; ++row) {
    require(target(row) >= 0 && target(row) < classes, "a label is out of range");
    table.label.push_back(static_cast<int>(target(row)));
  }
  for (std::size_t index = 0; index < traits.size(); ++index) {
    const auto [text, has_scale, direction, required] = traits[index];
    Column& column = table.columns.emplace_back(cells.data() + index * rows, table.rows, text);
    column.has_scale = has_scale, column.direction = text ? 0 : direction;
    if ((column.required = required)) table.required.push_back(static_cast<int>(index));
  }
  new (place) TrainingTable(std::move(table));
}

void make_pool(LiteralPool* place, Array<double, 2> weights, Array<int, 2> reach,
               const std::vector<Array<double, 1>>& prices) {
  const std::size_t rows = weights.shape(0);
  require(reach.shape(0) == prices.size() && reach.shape(1) == rows, "the arrays differ in length");
  require(weights.shape(1) > 0, "need a class");
  LiteralPool pool;
  pool.rows = static_cast<int>(rows), pool.classes = static_cast<int>(weights.shape(1));
  pool.weights.assign(weights.data(), weights.data() + weights.size());
  pool.cheapest = kInfinity;
  for (std::size_t index = 0; index < prices.size(); ++index) {
    Chain& chain = pool.chains.emplace_back();
    chain.reach.assign(reach.data() + index * rows, reach.data() + (index + 1) * rows);
    chain.price = {0.0};
    for (std::size_t level = 0; level < prices[index].size(); ++level) {
      chain.price.push_back(prices[index](level));
      pool.cheapest = std::min(pool.cheapest, chain.price.back());
    }
    for (int far : chain.reach) require(far >= 0 && far <= chain.top(), "a reach is out of range");
  }
  new (place) LiteralPool(std::move(pool));
}

nb::tuple to_python(const TrainingTable& table, const Literal& literal) {
  const Vector& values = table.columns[literal.column].values;
  nb::object gap = nb::none();
  if (literal.cut >= 0) gap = nb::make_tuple(values[literal.cut], values[literal.cut + 1]);
  nb::list members;
  for (int rank : literal.members) members.append(static_cast<int>(values[rank]));
  return nb::make_tuple(literal.column, gap, nb::tuple(members), literal.negated, literal.missing);
}

nb::list to_python(const TrainingTable& table, const std::vector<Scores>& path) {
  nb::list all;
  for (const Scores& scores : path) {
    nb::list terms;
    for (const auto& [feature, score, weight] : scores.terms) {
      nb::object what = feature->kind == Feature::kValue ? nb::cast(feature->literal.column)
                                                         : to_python(table, feature->literal);
      terms.append(nb::make_tuple(score, weight, what, feature->centre, feature->scale));
    }
    all.append(nb::make_tuple(terms, scores.intercepts, scores.otherwise));
  }
  return all;
}

nb::list lines(const TrainingTable& table, WorkBudget& budget, int max_terms, double value_ridge,
               double literal_ridge, double per_nat, double tempering) {
  const SumOptions options{max_terms, true, value_ridge, literal_ridge, per_nat, tempering};
  std::vector<Scores> path;
  {
    nb::gil_scoped_release released;
    for (const Sum& sum : grow_sums(table, options, budget))
      path.push_back(against_default(table, sum));
  }
  return to_python(table, path);
}

nb::list cards(const TrainingTable& table, WorkBudget& budget, int max_terms, double ridge,
               double per_nat, double tempering, double trust, double per_point) {
  require(table.classes > 0, "a card needs classes");
  require(max_terms <= 1000, "a card has at most 1,000 terms");
  std::vector<Scores> path;
  {
    nb::gil_scoped_release released;
    for (const Sum& sum :
         grow_sums(table, {max_terms, false, 0, ridge, per_nat, tempering}, budget))
      path.push_back(round_card(table, sum, trust, per_point, budget));
  }
  return to_python(table, path);
}

nb::list lists(const TrainingTable& table, WorkBudget& budget, int max_literals, int max_rules,
               int max_length, int beam, double softness, double per_nat) {
  require(table.classes > 0 && beam > 0 && max_length > 0, "need classes, a beam and a length");
  std::vector<RuleList> path;
  {
    nb::gil_scoped_release released;
    path =
        grow_lists(table, {max_literals, max_rules, max_length, beam, softness, per_nat}, budget);
  }
  nb::list all;
  for (const RuleList& list : path) {
    nb::list rules;
    int place = 0;
    for (const Rule& rule : list.rules) {
      nb::list literals;
      for (const auto& test : rule.tests) literals.append(to_python(table, test->literal));
      rules.append(nb::make_tuple(literals, list.label(place++)));
    }
    all.append(nb::make_tuple(rules, list.label(place)));
  }
  return all;
}

auto best_box(const LiteralPool& pool, WorkBudget& budget, int inside, int size, double per_literal,
              double per_bit, double best) {
  return exact_box(pool, {inside, size, per_literal, per_bit}, best, budget);
}

auto best_list(const LiteralPool& pool, WorkBudget& budget, int size, double per_rule,
               double per_literal, double per_bit, double best) {
  require(size > 0, "need a size of 1 or more");
  const ExactList found = exact_list(pool, {size, per_rule, per_literal, per_bit}, best, budget);
  return std::tuple(found.list, found.finished, found.size_mattered);
}

auto best_card(const LiteralPool& pool, WorkBudget& budget, int size,
               const std::vector<int>& tables, const Vector& prices, double best) {
  require(pool.classes == 2 && size > 0 && size <= kLargestExactCard,
          "need 2 classes, size 1 to 4");
  require(!tables.empty() && tables.size() == prices.size(), "need tables, each with a price");
  const ExactCard found = exact_card(pool, {size, tables, prices}, best, budget);
  return std::pair(found.card, found.finished);
}

}  // namespace

NB_MODULE(_sparse, module) {
  const auto released = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<WorkBudget>(module, "WorkBudget")
      .def("__init__", make_budget, "limit"_a, "stopped"_a)
      .def("spend", &WorkBudget::spend, "units"_a)
      .def("exhausted", &WorkBudget::exhausted)
      .def_prop_ro("left", &WorkBudget::left);
  nb::class_<TrainingTable>(module, "TrainingTable")
      .def("__init__", make_table, "cells"_a, "traits"_a, "target"_a, "classes"_a, "positive"_a,
           "weight"_a, released);
  module.def("lines", lines, "table"_a, "work"_a, "max_terms"_a, "value_ridge"_a, "literal_ridge"_a,
             "per_nat"_a, "tempering"_a);
  module.def("cards", cards, "table"_a, "work"_a, "max_terms"_a, "ridge"_a, "per_nat"_a,
             "tempering"_a, "trust"_a, "per_point"_a);
  module.def("lists", lists, "table"_a, "work"_a, "max_literals"_a, "max_rules"_a, "max_length"_a,
             "beam"_a, "softness"_a, "per_nat"_a);
  nb::class_<LiteralPool>(module, "LiteralPool")
      .def("__init__", make_pool, "weights"_a, "reach"_a, "prices"_a);
  module.def("exact_box", best_box, "pool"_a, "work"_a, "inside"_a, "size"_a, "per_literal"_a,
             "per_bit"_a, "best"_a, released);
  module.def("exact_list", best_list, "pool"_a, "work"_a, "size"_a, "per_rule"_a, "per_literal"_a,
             "per_bit"_a, "best"_a, released);
  module.def("exact_card", best_card, "pool"_a, "work"_a, "size"_a, "tables"_a, "prices"_a,
             "best"_a, released);
}
