#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>

#include "bench/peers/transpose_race.h"
#include "bench/race.h"

namespace phi::inline v1::bench {
namespace {

template <typename Int>
std::vector<Int> ReadList(std::istream& line) {
  std::string word;
  line >> word;
  std::ranges::replace(word, ',', ' ');
  std::istringstream values(word);
  return {std::istream_iterator<Int>(values), {}};
}

std::vector<TransposeCase> ReadCases() {
  std::vector<TransposeCase> cases;
  std::ifstream file(PHI_BENCH_DIR "/transposes.txt");
  for (std::string text; std::getline(file, text);) {
    if (text.starts_with('#')) continue;
    std::istringstream line(text);
    std::string name;
    std::string dtype;
    line >> name >> dtype;
    cases.push_back(
        {name, StringToDataType(dtype).value(), ReadList<int64_t>(line), ReadList<int>(line)});
  }
  return cases;
}

void Add(const TransposeCase& test, const Contestant& contestant, int threads, const char* suffix) {
  AddContestant("transpose/" + test.name, contestant.name + std::string(suffix),
                product(test.shape) * SizeOf(test.dtype), [=] {
                  static std::optional<TransposeRace> race;
                  if (!race || race->name() != test.name) race.emplace(test);
                  return race->Enter(contestant, threads);
                });
}

[[maybe_unused]] const bool kAdded = [] {
  std::vector<TransposeCase> cases = ReadCases();
  cases.push_back({"call_overhead_1KiB", DataType::FLOAT32, {16, 16}, {1, 0}});
  for (const TransposeCase& test : cases) {
    Add(test, kPhi, GetNumThreads(), "");
    for (const Contestant& peer : {kEigen, kOneDNN, kCopy}) {
      Add(test, peer, GetNumThreads(), "");
      // On a small tensor a peer may do better alone.
      if (product(test.shape) * SizeOf(test.dtype) < 1 << 20) Add(test, peer, 1, ":1");
    }
  }
  return true;
}();

}  // namespace
}  // namespace phi::inline v1::bench
