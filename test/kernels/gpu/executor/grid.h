#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace phi::test::executor {

// Runs `thread_body` for each thread of each block. Returns the first fault, or nothing.
std::string RunGrid(const std::function<void()>& thread_body, uint32_t blocks, uint32_t threads,
                    size_t shared_bytes);

}  // namespace phi::test::executor
