#include "tree/exact/cache.hpp"

#include <algorithm>

namespace certlearn::tree {
namespace {

constexpr std::size_t kMostRecords = std::size_t{1} << 30;  // Slots number them in 32 bits.

std::uint32_t hash_of(const Path& path) {
  std::uint64_t hash = 0;
  for (const std::uint64_t test : path) hash = (hash ^ hash >> 29 ^ test) * 0x9e3779b97f4a7c15;
  return std::uint32_t(hash >> 32);
}

// The record and its slots, the path, and a full plan that nothing else shares.
std::size_t bytes_of(const Path& path, std::size_t depth) {
  const std::size_t branchings = (std::size_t{1} << (std::clamp<std::size_t>(depth, 1, 9) - 1)) - 1;
  return 88 + 9 * path.size() + 80 * branchings;
}

}  // namespace

std::size_t Cache::DepthTable::slot_of(const Path& path, std::uint32_t hash) const {
  for (std::size_t slot = hash;; ++slot) {
    slot &= slots.size() - 1;
    if (slots[slot] == 0) return slot;
    const Record& record = records[slots[slot] - 1];
    if (record.hash == hash && record.tests == path.size() &&
        std::equal(path.begin(), path.end(), tests.begin() + std::ptrdiff_t(record.first_test)))
      return slot;
  }
}

void Cache::DepthTable::grow() {
  slots.assign(2 * slots.size(), 0);
  std::uint32_t number = 0;
  for (const Record& record : records) {
    std::size_t slot = record.hash;
    while (slots[slot &= slots.size() - 1] != 0) ++slot;
    slots[slot] = ++number;
  }
}

Cache::Entry Cache::find(const Path& path, int depth) const {
  Entry entry = base_ ? base_->find(path, depth) : Entry{};
  const std::lock_guard<std::mutex> lock(mutex_);
  if (std::size_t(depth) >= tables_.size() || !tables_[std::size_t(depth)]) return entry;
  const DepthTable& table = *tables_[std::size_t(depth)];
  if (const std::uint32_t number = table.slots[table.slot_of(path, hash_of(path))])
    entry.merge(table.records[number - 1].entry);
  return entry;
}

void Cache::store(const Path& path, int depth, const Answer& answer, Index explored) {
  const std::lock_guard<std::mutex> lock(mutex_);
  add(path, std::size_t(depth), {answer, explored});
  shrink_to(byte_limit_);
}

std::size_t Cache::free_half() {
  const std::lock_guard<std::mutex> lock(mutex_);
  shrink_to(byte_limit_ / 2);
  return byte_limit_ / 2;
}

void Cache::absorb(Cache& other) {
  const std::lock_guard<std::mutex> lock(mutex_);
  Path path;
  for (std::size_t depth = 0; depth < other.tables_.size(); ++depth) {
    // From the front, so that memory is given back as it is taken.
    for (DepthTable* const from = other.tables_[depth].get(); from && !from->records.empty();) {
      const auto end = from->tests.begin() + from->records.front().tests;
      path.assign(from->tests.begin(), end);
      add(path, depth, from->records.front().entry);
      from->tests.erase(from->tests.begin(), end);
      from->records.pop_front();
    }
  }
  other.clear();
}

void Cache::clear() {
  const std::lock_guard<std::mutex> lock(mutex_);
  shrink_to(0);
}

void Cache::add(const Path& path, std::size_t depth, const Entry& entry) {
  if (depth >= tables_.size()) tables_.resize(depth + 1);
  if (!tables_[depth]) tables_[depth] = std::make_unique<DepthTable>();
  DepthTable& table = *tables_[depth];
  const std::uint32_t hash = hash_of(path);
  std::uint32_t& number = table.slots[table.slot_of(path, hash)];
  if (number != 0) return table.records[number - 1].entry.merge(entry);
  if (table.records.size() == kMostRecords) return;

  const std::size_t first_test = table.tests.size();
  table.tests.insert(table.tests.end(), path.begin(), path.end());
  table.records.push_back({entry, first_test, std::uint32_t(path.size()), hash});
  number = std::uint32_t(table.records.size());
  if (2 * table.records.size() > table.slots.size()) table.grow();
  table.bytes += bytes_of(path, depth);
  bytes_ += bytes_of(path, depth);
}

// Shallow answers are the most numerous and the quickest to find again, so they go first.
void Cache::shrink_to(std::size_t bytes) {
  for (auto table = tables_.begin(); bytes_ > bytes; ++table) {
    if (*table) bytes_ -= (*table)->bytes;
    table->reset();
  }
}

}  // namespace certlearn::tree
