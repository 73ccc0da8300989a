// bins.hpp: a column of numbers as one byte a cell.
#pragma once
#include <vector>

#include "grow/table.hpp"

namespace certlearn::grow {

struct NumberBins {
  // A NaN is missing. If the labels change at only a few places along the column, each of those
  // lies between two bins, so that a sharp rule about a few rows can be found.
  NumberBins(const double* numbers, const std::int32_t* labels, std::size_t rows);

  std::vector<std::uint8_t> cells;
  std::vector<double> places;         // As in ByteTable.
  std::vector<double> bottoms, tops;  // The least and the greatest number in each bin.
  bool whole = true;                  // Whether all are whole numbers of modest size.
};

}  // namespace certlearn::grow
