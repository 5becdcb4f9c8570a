#pragma once

#include "phi/core/export.h"
#include "phi/core/function_ref.h"

namespace phi::test::executor {

// A model of how well kernels use memory. It counts accesses, and says nothing of time.
struct AccessModel {
  // Of the bytes in the 128-byte lines that each wavefront touches, the share that it asks for.
  double useful_loads;
  double useful_stores;
  double load_bytes;  // The mean width of an access.
  double store_bytes;
  // How many turns a shared-memory request takes, on 32 banks of 4 bytes. 1 is no conflict.
  double mean_conflict;
  int worst_conflict;
  double over_two_ways;  // The share of requests that take more than two.
};

// Runs a sample of the blocks of whatever `run` launches and waits for.
PHI_API AccessModel ModelAccesses(FunctionRef<void()> run);

}  // namespace phi::test::executor
