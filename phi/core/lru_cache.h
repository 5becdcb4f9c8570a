#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "phi/core/fork_safe_mutex.h"

namespace phi::inline v1 {

// Mixes one more value into a hash.
constexpr size_t HashCombine(size_t hash, size_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 32);
}

// A bounded cache of immutable values, safe across threads and across fork.
template <typename Key, typename Value, typename Hash = std::hash<Key>>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  std::shared_ptr<const Value> Find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    recency_.splice(recency_.begin(), recency_, found->second.position);
    return found->second.value;
  }

  // Adds or replaces a value.
  void Insert(const Key& key, std::shared_ptr<const Value> value) {
    std::list<const Key*> node(1);         // Allocated first, so that a failure changes nothing.
    std::shared_ptr<const Value> dropped;  // Destroyed after the lock is released.
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = entries_.try_emplace(key);
    dropped = std::exchange(entry->second.value, std::move(value));
    if (!is_new) return;
    node.front() = &entry->first;
    recency_.splice(recency_.begin(), node);
    entry->second.position = recency_.begin();
    if (entries_.size() > capacity_) {
      dropped = std::move(entries_.extract(*recency_.back()).mapped().value);
      recency_.pop_back();
    }
  }

  // `make` returns a Value. It runs outside the lock, so racing threads may each call it.
  template <typename Make>
  std::shared_ptr<const Value> GetOrCreate(const Key& key, const Make& make) {
    if (auto value = Find(key)) return value;
    auto value = std::make_shared<const Value>(make());
    Insert(key, value);
    return value;
  }

  size_t size() {
    const std::lock_guard lock(mutex_);
    return entries_.size();
  }

 private:
  struct Entry {
    std::shared_ptr<const Value> value;
    typename std::list<const Key*>::iterator position;
  };

  size_t capacity_;
  ForkSafeMutex mutex_;
  std::unordered_map<Key, Entry, Hash> entries_;
  std::list<const Key*> recency_;  // Most recent first.
};

}  // namespace phi::inline v1
