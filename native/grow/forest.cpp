#include "grow/forest.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "grow/evidence.hpp"

namespace certlearn::grow {
namespace {

constexpr int kDeepest = 32, kFewestToSplit = 4;

// No tree is kept: the rows to be labelled travel down beside those that it is grown on.
class Forest {
 public:
  Forest(const ByteTable& table, std::vector<float>& votes, float share)
      : table_(table), votes_(votes), share_(share), columns_(table.columns) {
    std::iota(columns_.begin(), columns_.end(), 0);
  }

  void grow(const Rows& training, const Rows& queries, int depth) {
    if (queries.empty()) return;
    const LabelWeights counts = count_labels(table_, training);
    const int total = total_of(counts);
    const bool pure = *std::max_element(counts.begin(), counts.end()) == total;
    BinSplit split;
    if (!pure && total >= kFewestToSplit * table_.unit && depth < kDeepest)
      split = choose(training, counts);
    if (split.column < 0) return vote(counts, total, queries);
    Rows training_left, training_right, queries_left, queries_right;
    divide(table_, split, training, training_left, training_right);
    divide(table_, split, queries, queries_left, queries_right);
    grow(training_left, queries_left, depth + 1);
    grow(training_right, queries_right, depth + 1);
  }

 private:
  void vote(const LabelWeights& counts, int total, const Rows& queries) {
    for (std::size_t label = 0; label < counts.size(); ++label)
      if (const float part = share_ * counts[label] / total)
        for (const std::uint32_t row : queries) votes_[row * counts.size() + label] += part;
  }

  // The purest of one random split a column, tried in random order for the sake of ties.
  // Its column is -1 if none divides the rows.
  BinSplit choose(const Rows& rows, const LabelWeights& counts) {
    BinSplit best;
    double purest = 0;
    for (int at = 0; at < table_.columns; ++at) {
      std::swap(columns_[at], columns_[at + random_() % (table_.columns - at)]);
      const BinSplit split = random_split(columns_[at], rows);
      if (const double found = purity(split, rows, counts); found > purest) {
        best = split;
        purest = found;
      }
    }
    return best;
  }

  BinSplit random_split(int column, const Rows& rows) {
    const std::uint8_t* cells = table_.column(column);
    BinSplit split{column, {}};
    if (table_.is_text[column]) {
      split.left.set(cells[rows[random_() % rows.size()]]);
      return split;
    }
    int lowest = kMissing, highest = 0;
    for (const std::uint32_t row : rows) {
      lowest = std::min<int>(lowest, cells[row]);
      if (cells[row] != kMissing) highest = std::max<int>(highest, cells[row]);
    }
    split.left[kMissing] = random_() & 1;
    if (lowest < highest) {
      const double* places = table_.places_of(column);
      const double share = draw_uniform(random_);
      const double place = places[lowest] + share * (places[highest] - places[lowest]);
      place_cut(table_, {0, 0, place, place}, split);
    }
    return split;
  }

  // Rises as the Gini impurity falls. 0 if a side is empty.
  double purity(const BinSplit& split, const Rows& rows, const LabelWeights& counts) {
    const std::uint8_t* cells = table_.column(split.column);
    left_.assign(counts.size(), 0);
    for (const std::uint32_t row : rows)
      left_[table_.labels[row]] += table_.weights[row] * split.left[cells[row]];
    double lefts = 0, rights = 0, left_squares = 0, right_squares = 0;
    for (std::size_t label = 0; label < counts.size(); ++label) {
      const double left = left_[label], right = counts[label] - left;
      lefts += left, rights += right, left_squares += left * left, right_squares += right * right;
    }
    return lefts && rights ? left_squares / lefts + right_squares / rights : 0;
  }

  const ByteTable& table_;
  std::vector<float>& votes_;
  const float share_;
  std::vector<int> columns_;
  LabelWeights left_;
  std::mt19937 random_;
};

}  // namespace

std::vector<float> forest_votes(const ByteTable& table, int trees) {
  Rows training, queries;
  for (std::uint32_t row = 0; row < table.rows; ++row)
    (table.weights[row] ? training : queries).push_back(row);
  std::vector<float> votes(table.rows * table.label_count);
  Forest forest(table, votes, 1.0f / trees);
  for (int tree = 0; tree < trees && !training.empty(); ++tree) forest.grow(training, queries, 0);
  return votes;
}

}  // namespace certlearn::grow
