#include "phi/core/fork_safe_mutex.h"

#include <pthread.h>

#include <set>

namespace phi::inline v1 {
namespace {

struct LiveMutexes {
  std::mutex guard;
  std::set<std::mutex*> all;  // A model has one for each convolution.
};

LiveMutexes& Live();

void LockAll() {
  Live().guard.lock();
  for (std::mutex* mutex : Live().all) mutex->lock();
}

void UnlockAll() {
  for (std::mutex* mutex : Live().all) mutex->unlock();
  Live().guard.unlock();
}

LiveMutexes& Live() {
  static LiveMutexes* const live = [] {
    pthread_atfork(LockAll, UnlockAll, UnlockAll);
    return new LiveMutexes;
  }();
  return *live;
}

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const std::lock_guard lock(Live().guard);
  Live().all.insert(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::lock_guard lock(Live().guard);
  Live().all.erase(this);
}

}  // namespace phi::inline v1
