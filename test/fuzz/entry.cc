#include "test/fuzz/fuzzing.h"

// Refused inputs stay in the corpus too: most are one edit away from a good one.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    phi::test::Fuzz({data, size});
  } catch (const phi::Error& error) {
    phi::test::Require(*error.what() != '\0', "a refusal names its cause");
  }
  return 0;
}
