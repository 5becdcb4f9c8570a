#pragma once

// Marks what a shared library exports; everything else is hidden.
#define PHI_API __attribute__((visibility("default")))
