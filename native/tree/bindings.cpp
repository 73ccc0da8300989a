// bindings.cpp: the module certlearn._tree. Its interface is described in _tree.pyi.
#include "common/python.hpp"
#include "tree/search.hpp"

using namespace certlearn;
using namespace certlearn::tree;

namespace {

using StridedMatrix = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;

void require_rows(const RankedTable& table, std::size_t rows) {
  require(rows == table.rows(), "an array has the wrong number of rows");
}

void add_numbers(RankedTable& table, const StridedMatrix& columns) {
  require_rows(table, columns.shape(0));
  // Taking the interpreter's lock back can cost milliseconds, so it is done seldom.
  std::size_t unwatched = 0;
  const auto watch_for_ctrl_c = [&] {
    if ((unwatched += table.rows()) < 500'000) return;
    unwatched = 0;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  const nb::gil_scoped_release released;
  table.add_numbers(columns.data(), columns.shape(1), columns.stride(0), columns.stride(1),
                    watch_for_ctrl_c);
}

const Kernels* kernels_named(const std::string& name) {
  for (const Kernels* const* set = supported_kernels(); *set; ++set)
    if (name == (*set)->name) return *set;
  throw std::invalid_argument("this processor has no instruction set named " + name);
}

nb::tuple search_table(const RankedTable& table, const Array<std::int32_t>& labels, Index classes,
                       int depth, const std::optional<Array<Cost>>& weights, Cost unit, Cost base,
                       const std::vector<Array<Cost>>& cut_costs, std::optional<Index> most_splits,
                       std::optional<Cost> work, int threads,
                       std::optional<std::size_t> cache_bytes,
                       const std::optional<std::string>& instructions, const nb::object& poll) {
  require_rows(table, labels.size());
  if (weights) require_rows(table, weights->size());
  std::vector<std::vector<Cost>> copied;
  for (const Array<Cost>& along : cut_costs)
    copied.emplace_back(along.data(), along.data() + along.size());

  Request request;
  request.labels = labels.data();
  request.classes = classes;
  request.weights = weights ? weights->data() : nullptr;
  request.depth = depth;
  request.most_splits = most_splits.value_or(request.most_splits);
  request.prices = Prices(unit, base, std::move(copied));
  request.work = std::min(work.value_or(kUnbounded), kUnbounded);
  request.threads = threads;
  request.cache_bytes = cache_bytes.value_or(request.cache_bytes);
  if (instructions) request.kernels = kernels_named(*instructions);
  // Ctrl-C and a failing callback both end the search by an exception.
  request.poll = [&](Cost cost, Cost lower) {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return !poll.is_none() && nb::cast<bool>(poll(cost, lower));
  };

  Result result = [&] {
    const nb::gil_scoped_release released;
    return search(table, request);
  }();
  return nb::make_tuple(std::move(result.tree), result.lower, result.work);
}

}  // namespace

NB_MODULE(_tree, module) {
  module.attr("DEEPEST") = kDeepest;
  module.attr("LARGEST_COST") = kLargestCost;

  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (const Kernels* const* set = supported_kernels(); *set; ++set)
      names.push_back((*set)->name);
    return names;
  });

  nb::class_<Axis>(module, "RankAxis")
      .def_ro("column", &Axis::column)
      .def_ro("missing_passes", &Axis::missing_passes)
      .def_prop_ro("thresholds", &Axis::thresholds);

  nb::class_<Tree>(module, "Tree")
      .def_ro("class_weights", &Tree::class_weights)
      .def_ro("label", &Tree::label)
      .def_ro("cost", &Tree::cost)
      .def_ro("sides", &Tree::sides)
      .def_ro("row_below", &Tree::row_below)
      .def_ro("row_above", &Tree::row_above)
      .def_prop_ro("axis", [](const Tree& tree) { return tree.cut.axis; });

  nb::class_<RankedTable>(module, "RankedTable")
      .def(nb::init<Index>(), "rows"_a)
      .def("add_numbers", add_numbers, "columns"_a)
      .def(
          "add_categories",
          [](RankedTable& table, const Array<std::int32_t>& codes, Index categories) {
            require_rows(table, codes.size());
            table.add_categories(codes.data(), categories);
          },
          "codes"_a, "categories"_a)
      .def_prop_ro("axis_count", [](const RankedTable& table) { return table.axes().size(); })
      .def(
          "axis",
          [](const RankedTable& table, Index axis) -> const Axis& { return table.axes().at(axis); },
          "index"_a, nb::rv_policy::reference_internal)
      .def(
          "ranks",
          [](const RankedTable& table, const Axis& axis) {
            return nb::ndarray<nb::numpy, const Index, nb::ndim<1>>(axis.ranks, {table.rows()});
          },
          "axis"_a, nb::rv_policy::reference_internal)
      .def("search", search_table, "labels"_a, "classes"_a, "depth"_a, nb::kw_only(),
           "weights"_a = nb::none(), "unit"_a = 1, "base"_a = 0, "cut_costs"_a = nb::tuple(),
           "most_splits"_a = nb::none(), "work"_a = nb::none(), "threads"_a = 1,
           "cache_bytes"_a = nb::none(), "instructions"_a = nb::none(), "poll"_a = nb::none());
}
