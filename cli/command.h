#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "phi/core/device_context.h"

namespace phi::inline v1::cli {

// The command line is wrong, whatever the files hold. The exit status is 2 rather than 1.
class PHI_API UsageError : public Error {
 public:
  template <typename... Args>
  explicit UsageError(std::string_view format, const Args&... args)
      : Error(ErrorCode::INVALID_ARGUMENT, Format(format, args...)) {}
};

// What was typed, by parameter name. A value of the wrong form throws UsageError.
class PHI_API Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> values)
      : values_(std::move(values)) {}

  bool Has(const std::string& name) const { return !All(name).empty(); }
  const std::vector<std::string>& All(const std::string& name) const { return values_.at(name); }
  std::string Text(const std::string& name, const std::string& absent = "") const;

  // Lists such as 0,2,1. They are empty where the parameter is absent.
  std::vector<int> Ints(const std::string& name) const;
  std::vector<int64_t> Extents(const std::string& name) const;
  std::vector<double> Numbers(const std::string& name) const;

  // UNDEFINED where the parameter is absent.
  DataType DType(const std::string& name) const;

  // The context of the back end that --backend names; the CPU's where it is absent.
  const DeviceContext& Context() const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// `what` names the value in the UsageError.
PHI_API int64_t ParseInt(std::string_view text, const std::string& what);

struct Parameter {
  enum Count { kOptional, kRequired, kRepeated, kFlag };

  std::string name;   // "--perm", or for a positional one "IN".
  std::string value;  // How the help shows an option's value: "0,2,1".
  std::string help;
  Count count = kOptional;
  std::vector<std::string> choices = {};
};

inline const Parameter kBackendParameter = {
    "--backend", "", "The back end to use", Parameter::kOptional, {"cpu", "onednn", "gpu"}};

// A subcommand is one file in commands/, or in graph/, with one static object of this type.
// `run` prints its results to std::cout, and throws on failure.
struct PHI_API Command {
  Command(std::string name, std::string summary, std::vector<Parameter> parameters,
          void (*run)(const Arguments&));

  static std::map<std::string, const Command*>& All();

  std::string summary;
  std::vector<Parameter> parameters;
  void (*run)(const Arguments&);
};

}  // namespace phi::inline v1::cli
