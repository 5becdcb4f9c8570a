#include <algorithm>
#include <numeric>

#include "phi/core/integer_math.h"
#include "phi/graph/exec/occupancy.h"
#include "phi/graph/exec/program.h"

namespace phi::inline v1::graph {
namespace {

constexpr int64_t kAlignment = 64;

// The steps that first and last touch a buffer.
struct Life {
  int first = -1;
  int last = -1;
};

std::vector<Life> FindLives(const Program& program) {
  std::vector<Life> lives(program.buffers.size());
  for (int index = 0; const Step& step : program.steps) {
    for (const auto* views : {&step.inputs, &step.outputs}) {
      for (const View& view : *views) {
        if (!view) continue;
        if (lives[view.buffer].first < 0) lives[view.buffer].first = index;
        lives[view.buffer].last = index;
      }
    }
    ++index;
  }
  return lives;
}

// The buffer that step `index` may overwrite with its output, or -1. That keeps it in the cache.
int FindOverwritable(const Program& program, const std::vector<Life>& lives, int index) {
  const Step& step = program.steps[index];
  const View& out = step.outputs[0];
  if (step.in_place == 0 || program.buffers[out.buffer].kind != Buffer::kArena) return -1;
  const auto is_like_output = [&](const View& view) {
    return view.dtype == out.dtype && view.is_dense() && view.bytes() == out.bytes() &&
           view.bytes() == program.buffers[view.buffer].bytes;
  };
  for (const View& input : step.inputs) {
    if (!input || program.buffers[input.buffer].kind != Buffer::kArena) continue;
    const auto agrees = [&](const View& view) {
      const bool allowed = (step.in_place >> (&view - step.inputs.data()) & 1) != 0;
      return view.buffer != input.buffer || (allowed && is_like_output(view));
    };
    if (lives[input.buffer].last == index && std::ranges::all_of(step.inputs, agrees)) {
      return input.buffer;
    }
  }
  return -1;
}

}  // namespace

void PlanArena(Program* program) {
  std::vector<Buffer>& buffers = program->buffers;
  const std::vector<Life> own_lives = FindLives(*program);

  // A buffer that is written in place of another lengthens that one's life.
  std::vector<Life> lives = own_lives;
  std::vector<int> hosts(buffers.size());
  std::ranges::iota(hosts, 0);
  for (int index = 0; index < std::ssize(program->steps); ++index) {
    const int input = FindOverwritable(*program, own_lives, index);
    if (input < 0) continue;
    const int output = program->steps[index].outputs[0].buffer;
    hosts[output] = hosts[input];
    lives[hosts[output]].last = own_lives[output].last;
  }

  // Largest first, each into the lowest gap that is free for all of its life.
  std::vector<int> waiting;
  for (int id = 0; id < std::ssize(buffers); ++id) {
    if (lives[id].first < 0) buffers[id].constant = nullptr;
    if (buffers[id].kind == Buffer::kArena && hosts[id] == id && lives[id].first >= 0) {
      waiting.push_back(id);
    }
  }
  std::ranges::stable_sort(waiting, {}, [&](int id) { return -buffers[id].bytes; });
  Occupancy occupancy(static_cast<int>(program->steps.size()));
  for (const int id : waiting) {
    const int64_t padded = CheckedAdd(buffers[id].bytes, kAlignment - 1, "the arena's size");
    const int64_t bytes = padded / kAlignment * kAlignment;
    buffers[id].place = occupancy.Take(lives[id].first, lives[id].last, bytes);
    program->arena_bytes = std::max(program->arena_bytes, buffers[id].place + bytes);
  }
  for (size_t id = 0; id < buffers.size(); ++id) buffers[id].place = buffers[hosts[id]].place;
}

}  // namespace phi::inline v1::graph
