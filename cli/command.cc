#include "cli/command.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "phi/api/dispatch.h"

namespace phi::inline v1::cli {
namespace {

template <typename Number>
Number Parse(std::string_view text, const std::string& what) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  PADDLE_ENFORCE_NE(error, std::errc::result_out_of_range,
                    UsageError("%s: %s is out of range", what, text));
  PADDLE_ENFORCE(error == std::errc() && end == text.data() + text.size(),
                 UsageError("%s: '%s' is not %s", what, text,
                            std::is_integral_v<Number> ? "an integer" : "a number"));
  return value;
}

template <typename Number>
std::vector<Number> ParseList(std::string_view text, const std::string& what) {
  std::vector<Number> values;
  for (size_t start = 0; start <= text.size() && !text.empty();) {
    const size_t end = std::min(text.find(',', start), text.size());
    values.push_back(Parse<Number>(text.substr(start, end - start), what));
    start = end + 1;
  }
  return values;
}

}  // namespace

std::string Arguments::Text(const std::string& name, const std::string& absent) const {
  return Has(name) ? All(name).front() : absent;
}

std::vector<int> Arguments::Ints(const std::string& name) const {
  return ParseList<int>(Text(name), name);
}

std::vector<int64_t> Arguments::Extents(const std::string& name) const {
  return ParseList<int64_t>(Text(name), name);
}

std::vector<double> Arguments::Numbers(const std::string& name) const {
  return ParseList<double>(Text(name), name);
}

DataType Arguments::DType(const std::string& name) const {
  if (!Has(name)) return DataType::UNDEFINED;
  const std::optional<DataType> dtype = StringToDataType(Text(name));
  PADDLE_ENFORCE(dtype.has_value(), UsageError("%s: unknown dtype '%s'", name, Text(name)));
  return *dtype;
}

const DeviceContext& Arguments::Context() const {
  return DefaultContext(StringToBackend(Text(kBackendParameter.name, "cpu")));
}

int64_t ParseInt(std::string_view text, const std::string& what) {
  return Parse<int64_t>(text, what);
}

Command::Command(std::string name, std::string summary, std::vector<Parameter> parameters,
                 void (*run)(const Arguments&))
    : summary(std::move(summary)), parameters(std::move(parameters)), run(run) {
  All().emplace(std::move(name), this);
}

std::map<std::string, const Command*>& Command::All() {
  static std::map<std::string, const Command*> commands;
  return commands;
}

}  // namespace phi::inline v1::cli
