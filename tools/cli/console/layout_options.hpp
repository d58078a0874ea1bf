#pragma once

#include "cli/console/command.hpp"

namespace steplog::cli {

/// Adds `--rename` and `--removed`, which refuse a declaration that makes no sense.
void add_declaration_options(Command& command, Declarations& into);
/// Adds `--common-fields` as well.
void add_layout_options(Command& command, LayoutOptions& into);

}  // namespace steplog::cli
