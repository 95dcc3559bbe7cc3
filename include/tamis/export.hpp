#pragma once

/// Marks what the shared libraries export; every other symbol is hidden.
#define TAMIS_API __attribute__((visibility("default")))
