#include <dlfcn.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "cli/command.h"
#include "phi/core/plugin.h"

namespace phi::inline v1::cli {
namespace {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2 };

const Parameter kPlugin = {"--plugin", "PATH", "Load kernels from a shared object first",
                           Parameter::kRepeated};

// The first word that is not a --plugin option.
std::string SubcommandOf(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (!word.starts_with(kPlugin.name)) return argv[i];
    if (word == kPlugin.name) ++i;
  }
  return "";
}

// Subcommands that link oneDNN or ONNX lie in modules, so that the others start at once.
void LoadModulesFor(const std::string& subcommand) {
  for (const char* module : {PHI_COMMAND_MODULES}) {
    if (Command::All().contains(subcommand) || subcommand == "--version") return;
    PADDLE_ENFORCE_NOT_NULL(dlopen(module, RTLD_NOW),
                            errors::Unavailable("cannot load %s", dlerror()));
  }
}

void Declare(const Parameter& parameter, CLI::App* app) {
  if (parameter.count == Parameter::kFlag) {
    app->add_flag(parameter.name)->description(parameter.help)->disable_flag_override();
    return;
  }
  CLI::Option* option = app->add_option(parameter.name)->description(parameter.help);
  option->type_name(parameter.value)->required(parameter.count == Parameter::kRequired);
  if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
  if (parameter.count == Parameter::kRepeated) {
    option->take_all();
    if (option->get_positional()) option->expected(0, -1)->allow_extra_args();
  }
}

int Fail(ExitStatus status, std::string cause) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  std::ranges::replace_if(cause, is_control, ' ');
  std::cerr << "phi-kernels: " << cause << '\n';
  return status;
}

void Run(const CLI::App& app) {
  PADDLE_ENFORCE(!app.get_subcommands().empty(), UsageError("a subcommand is needed; see --help"));
  const CLI::App& chosen = *app.get_subcommands().front();
  for (const CLI::App* level : {&app, &chosen}) {
    for (const std::string& path : level->get_option(kPlugin.name)->results()) LoadPlugin(path);
  }
  const Command& command = *Command::All().at(chosen.get_name());
  std::map<std::string, std::vector<std::string>> values;
  for (const Parameter& parameter : command.parameters) {
    values[parameter.name] = chosen.get_option(parameter.name)->results();
  }
  command.run(Arguments(std::move(values)));
  PADDLE_ENFORCE(std::cout.flush(), errors::External("cannot write to standard output"));
}

int Main(int argc, char** argv) try {
  // A write past the file size limit then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  const std::string named = SubcommandOf(argc, argv);
  LoadModulesFor(named);
  PADDLE_ENFORCE(named.empty() || named.starts_with('-') || Command::All().contains(named),
                 UsageError("there is no subcommand '%s'; see --help", named));

  CLI::App app("Fast tensor transposes and layout changes.", "phi-kernels");
  app.set_version_flag("--version", "phi-kernels " PHI_VERSION);
  app.require_subcommand(0, 1);
  Declare(kPlugin, &app);
  for (const auto& [name, command] : Command::All()) {
    CLI::App* subcommand = app.add_subcommand(name, command->summary);
    for (const Parameter& parameter : command->parameters) Declare(parameter, subcommand);
    Declare(kPlugin, subcommand);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  Run(app);
  return kDone;
} catch (const CLI::ParseError& error) {
  return Fail(kWrongUsage, error.what());
} catch (const UsageError& error) {
  return Fail(kWrongUsage, error.what());
} catch (const std::bad_alloc&) {
  return Fail(kFailed, "out of memory");
} catch (const std::exception& error) {
  return Fail(kFailed, error.what());
}

}  // namespace
}  // namespace phi::inline v1::cli

int main(int argc, char** argv) { return phi::cli::Main(argc, argv); }
