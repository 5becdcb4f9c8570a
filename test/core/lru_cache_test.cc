#include "phi/core/lru_cache.h"

#include <gtest/gtest.h>

namespace phi {
namespace {

TEST(LruCache, DropsTheLeastRecentlyUsed) {
  LruCache<int, int> cache(2);
  const auto first = cache.GetOrCreate(1, [] { return 10; });
  const auto second = cache.GetOrCreate(2, [] { return 20; });
  EXPECT_EQ(cache.GetOrCreate(1, [] { return -1; }), first);
  cache.GetOrCreate(3, [] { return 30; });
  EXPECT_EQ(cache.size(), 2);
  EXPECT_EQ(cache.Find(1), first);
  EXPECT_EQ(cache.Find(2), nullptr);
  EXPECT_EQ(*second, 20);
}

}  // namespace
}  // namespace phi
