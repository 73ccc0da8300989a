// cache.hpp: answers by path and depth, shared by threads, within a memory limit.
#pragma once
#include <mutex>
#include <unordered_map>
#include <vector>

#include "answer.hpp"
#include "node.hpp"

namespace certlearn::tree {

// Keys are whole paths, not hashes of rows, so a bound never rests on the absence of collisions.
// Failed searches are kept too, for their lower bounds.
class Cache {
 public:
  struct Entry {
    Answer answer;
    Index explored = 0;  // The greatest width at which `explore` has seen the node.
  };

  explicit Cache(std::size_t byte_limit) : byte_limit_(byte_limit) {}

  Entry find(const Path& path, int depth) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (std::size_t(depth) >= shelves_.size()) return {};
    const auto& entries = shelves_[std::size_t(depth)].entries;
    const auto found = entries.find(path);
    return found == entries.end() ? Entry{} : found->second;
  }

  void store(const Path& path, int depth, const Answer& answer, Index explored = 0) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (std::size_t(depth) >= shelves_.size()) shelves_.resize(std::size_t(depth) + 1);
    Shelf& shelf = shelves_[std::size_t(depth)];
    const auto [place, added] = shelf.entries.try_emplace(path);
    place->second.answer.merge(answer);
    place->second.explored = std::max(place->second.explored, explored);
    if (!added) return;
    shelf.bytes += bytes_of(path, depth);
    bytes_ += bytes_of(path, depth);
    // Shallow answers are the most numerous and the quickest to find again, so they go first.
    for (auto next = shelves_.begin(); bytes_ > byte_limit_; ++next) {
      bytes_ -= next->bytes;
      *next = {};
    }
  }

  void clear() {
    const std::lock_guard<std::mutex> lock(mutex_);
    shelves_.clear();
    bytes_ = 0;
  }

 private:
  struct PathHash {
    std::size_t operator()(const Path& path) const {
      std::uint64_t hash = 0;
      for (const std::uint64_t test : path) hash = (hash ^ hash >> 29 ^ test) * 0x9e3779b97f4a7c15;
      return std::size_t(hash ^ hash >> 32);
    }
  };
  struct Shelf {
    std::unordered_map<Path, Entry, PathHash> entries;
    std::size_t bytes = 0;
  };

  // The map's node and buckets, the key, and a full plan that nothing else shares.
  static std::size_t bytes_of(const Path& path, int depth) {
    const std::size_t branchings = (std::size_t{1} << std::clamp(depth - 1, 0, 8)) - 1;
    return 144 + 8 * path.size() + 80 * branchings;
  }

  mutable std::mutex mutex_;
  std::vector<Shelf> shelves_;  // By depth.
  std::size_t bytes_ = 0, byte_limit_;
};

}  // namespace certlearn::tree
