#include "python/src/support/binding.h"

// NB_MODULE pastes its argument, so the name is expanded first.
#define PHI_DEFINE_MODULE(name) \
  NB_MODULE(name, module) { phi::python::InitModule(module); }

PHI_DEFINE_MODULE(PHI_MODULE_NAME)
