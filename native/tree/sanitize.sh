#!/bin/sh
# Builds the tree search's own test under a sanitizer and runs it.
# Usage: sanitize.sh [address|thread]    "address" also checks for undefined behaviour.
set -eu

case "${1:-address}" in
  address) sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=all" ;;
  thread) sanitizers="-fsanitize=thread" ;;
  *) echo "Usage: $0 [address|thread]" >&2; exit 2 ;;
esac

source=$(cd "$(dirname "$0")" && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cd "$build"
compile="${CXX:-c++} -std=c++17 -g1 -pthread -Wall -Wextra -Werror $sanitizers -I$source"

# Compiling takes longer than the test, hence one unit for the search and little optimisation.
for file in "$source"/*.cpp; do
  case "$file" in
    */bindings.cpp | */kernels_*.cpp) ;;
    *) echo "#include \"$file\"" ;;
  esac
done > search.cpp

wide=""
[ "$(uname -m)" = x86_64 ] && wide="-DCERTLEARN_X86_KERNELS"
$compile -O0 $wide -c search.cpp &
searching=$!
# The Python tests run the portable kernels on vectors; here they run as MSVC builds them.
$compile -Og -DCERTLEARN_SCALAR_LANES -c "$source/kernels_portable.cpp"
if [ -n "$wide" ]; then
  $compile -Og -mavx2 -c "$source/kernels_avx2.cpp"
  $compile -Og -mavx512bw -mavx512vl -c "$source/kernels_avx512.cpp"
fi
wait "$searching"
$compile ./*.o -o search_test
./search_test
