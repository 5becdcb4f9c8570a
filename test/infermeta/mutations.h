#pragma once

#include <random>
#include <string>
#include <vector>

namespace phi::test {

// A seeded stream of damaged copies of good texts, to test a parser with.
class Mutations {
 public:
  explicit Mutations(std::vector<std::string> seeds) : seeds_(std::move(seeds)) {}

  std::string Next() {
    std::string text = AnySeed();
    for (size_t edits = Below(4); edits > 0; --edits) {
      const std::string& donor = AnySeed();
      const std::string part = donor.substr(Below(donor.size()), Below(5));
      const std::string patch = Below(8) == 0 ? std::string(1, static_cast<char>(random_())) : part;
      const size_t place = Below(text.size() + 1);
      text.erase(place, Below(3));
      for (size_t times = Below(50) == 0 ? Below(200) : 1; times > 0; --times)
        text.insert(place, patch);
    }
    return text;
  }

  size_t Below(size_t bound) { return random_() % bound; }

 private:
  const std::string& AnySeed() { return seeds_[Below(seeds_.size())]; }

  std::vector<std::string> seeds_;
  std::mt19937_64 random_{7};
};

}  // namespace phi::test
