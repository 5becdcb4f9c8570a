#include "test/kernels/gpu/executor/fiber.h"

#include <ucontext.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/common_interface_defs.h>
#endif

namespace phi::test::executor {
namespace {

// Not a power of two, or the tops of all stacks would compete for the same cache sets.
constexpr size_t kStackBytes = 64 * 1024 + 320;

Fiber* running = nullptr;
void* resumer_registers[5];
const void* resumer_stack = nullptr;
size_t resumer_stack_bytes = 0;

// ASan must be told of each change of stack.
#if defined(__SANITIZE_ADDRESS__)
constexpr auto LeaveStack = __sanitizer_start_switch_fiber;
constexpr auto EnterStack = __sanitizer_finish_switch_fiber;
#else
void LeaveStack(void**, const void*, size_t) {}
void EnterStack(void*, const void**, size_t*) {}
#endif

// swapcontext saves the signal mask, with a system call. The compiler's own jumps do not.
[[gnu::noinline, gnu::no_sanitize_address]] void Jump(void** to) { __builtin_longjmp(to, 1); }

[[gnu::noinline, gnu::no_sanitize_address]] void Switch(void** from, void** to) {
  if (__builtin_setjmp(from) == 0) Jump(to);
}

[[gnu::noinline, gnu::no_sanitize_address]] void SwitchToNew(void** from, std::byte* stack,
                                                             void (*start)()) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kStackBytes};
  makecontext(&context, start, 0);
  if (__builtin_setjmp(from) == 0) setcontext(&context);
}

}  // namespace

Fiber::Fiber(void (*entry)()) : entry_(entry), stack_(new std::byte[kStackBytes]) {}

void Fiber::Start() {
  EnterStack(nullptr, &resumer_stack, &resumer_stack_bytes);
  running->entry_();
}

void Fiber::Resume() {
  running = this;
  void* saved = nullptr;
  LeaveStack(&saved, stack_.get(), kStackBytes);
  if (started_) {
    Switch(resumer_registers, registers_);
  } else {
    started_ = true;
    SwitchToNew(resumer_registers, stack_.get(), Start);
  }
  EnterStack(saved, nullptr, nullptr);
}

void Fiber::Yield() {
  void* saved = nullptr;
  LeaveStack(&saved, resumer_stack, resumer_stack_bytes);
  Switch(running->registers_, resumer_registers);
  EnterStack(saved, &resumer_stack, &resumer_stack_bytes);
}

}  // namespace phi::test::executor
