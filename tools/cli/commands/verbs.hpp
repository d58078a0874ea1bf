#pragma once

#include "cli/console/command.hpp"

// Each is defined in the file of its name.
namespace steplog::cli {

void define_record(Command& command);
void define_verify(Command& command);
void define_why(Command& command);
void define_triage(Command& command);
void define_inspect(Command& command);
void define_diff(Command& command);
void define_info(Command& command);
void define_dump(Command& command);
void define_repair(Command& command);
void define_trim(Command& command);
void define_check(Command& command);
void define_minimize(Command& command);
void define_rerecord(Command& command);
void define_debug(Command& command);
void define_frames(Command& command);
void define_plot(Command& command);
void define_report(Command& command);
void define_drive(Command& command);

}  // namespace steplog::cli
