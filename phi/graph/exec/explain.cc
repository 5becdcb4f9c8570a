#include <algorithm>
#include <iomanip>
#include <numeric>
#include <sstream>

#include "phi/graph/exec/program.h"

namespace phi::inline v1::graph {

std::string Explain(const Program& program, const std::vector<double>& seconds) {
  const auto milliseconds = [](double time) {
    return (std::ostringstream() << std::fixed << std::setprecision(3) << time * 1e3).str();
  };
  std::vector<std::vector<std::string>> rows{{"step", "kernel", "layout", "writes", "does", "for"}};
  if (!seconds.empty()) rows[0].insert(rows[0].begin() + 1, "ms");
  int64_t transposes = 0;
  int64_t moved = 0;
  for (size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    const std::string detail = step.detail.substr(step.detail.starts_with(' ') ? 1 : 0);
    rows.push_back({std::to_string(index), Format("%s (%s)", step.kernel, step.backend),
                    step.layout, ToString(step.outputs[0].dims), detail, step.node});
    if (!seconds.empty()) rows.back().insert(rows.back().begin() + 1, milliseconds(seconds[index]));
    transposes += step.is_transpose ? 1 : 0;
    moved += step.is_transpose ? step.outputs[0].bytes() : 0;
  }

  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t at = 0; at + 1 < row.size(); ++at) {
      text += row[at] + std::string(widths[at] + 2 - row[at].size(), ' ');
    }
    text += row.back() + '\n';
  }
  text += Format("transposes left: %d (%d bytes); arena: %d bytes", transposes, moved,
                 program.arena_bytes);
  const double total = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  return text + (seconds.empty() ? "" : "; total: " + milliseconds(total) + " ms") + '\n';
}

}  // namespace phi::inline v1::graph
