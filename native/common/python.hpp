// python.hpp: what the bindings share. Only a bindings.cpp includes it.
#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "common/budget.hpp"
#include "common/require.hpp"

namespace certlearn {

namespace nb = nanobind;
using namespace nb::literals;

template <class T, int Dimensions = 1>
using Array = nb::ndarray<const T, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;

// A copy of the values.
template <class T>
nb::object to_numpy(const std::vector<T>& values, std::initializer_list<std::size_t> shape) {
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(values.data()), shape).cast();
}

// A budget that the Python function `stopped` can interrupt. Call this with the GIL held.
inline WorkBudget budget_of(std::int64_t limit, nb::callable stopped) {
  return WorkBudget(nb::cast<bool>(stopped()) ? 0 : limit, [stopped] {
    const nb::gil_scoped_acquire held;
    return nb::cast<bool>(stopped());
  });
}

}  // namespace certlearn
