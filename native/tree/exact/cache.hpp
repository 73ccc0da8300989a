// cache.hpp: answers by path and depth, shared by threads, within a memory limit.
#pragma once
#include <deque>
#include <mutex>
#include <vector>

#include "tree/exact/answer.hpp"
#include "tree/rows/node.hpp"

namespace certlearn::tree {

// Keys are whole paths, not hashes of rows, so a bound never rests on the absence of collisions.
// Failed searches are kept too, for their lower bounds.
class Cache {
 public:
  struct Entry {
    Answer answer;
    Index explored = 0;  // The greatest width at which `explore` has seen the node.

    void merge(const Entry& other) {
      answer.merge(other.answer);
      explored = std::max(explored, other.explored);
    }
  };

  // With a base, it also finds what the base holds.
  explicit Cache(std::size_t byte_limit, const Cache* base = nullptr)
      : byte_limit_(byte_limit), base_(base) {}

  Entry find(const Path& path, int depth) const;
  void store(const Path& path, int depth, const Answer& answer, Index explored = 0);
  // Leaves half of the limit unused, for caches that have this one as their base, and returns it.
  std::size_t free_half();
  // Empties such a cache, which no thread may be using, into this one.
  void absorb(Cache& other);
  void clear();

 private:
  // The entries of one depth. With a node and a key on the heap for each, as in a standard map,
  // freeing a full cache would take longer than a search may take to stop.
  struct DepthTable {
    struct Record {
      Entry entry;
      std::size_t first_test;
      std::uint32_t tests, hash;
    };

    // The slot that holds the path, or the empty one where it belongs.
    std::size_t slot_of(const Path& path, std::uint32_t hash) const;
    void grow();

    std::deque<Record> records;
    std::deque<std::uint64_t> tests;
    std::vector<std::uint32_t> slots = std::vector<std::uint32_t>(8);  // 1 + a record's number.
    std::size_t bytes = 0;
  };

  void add(const Path& path, std::size_t depth, const Entry& entry);
  void shrink_to(std::size_t bytes);

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<DepthTable>> tables_;  // By depth; null if empty.
  std::size_t bytes_ = 0, byte_limit_;
  const Cache* base_;
};

}  // namespace certlearn::tree
