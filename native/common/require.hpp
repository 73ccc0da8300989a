// require.hpp: checks an argument. Python sees the failure as a ValueError.
#pragma once
#include <stdexcept>

namespace certlearn {

inline void require(bool holds, const char* fault) {
  if (!holds) throw std::invalid_argument(fault);
}

}  // namespace certlearn
