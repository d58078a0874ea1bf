#pragma once

#include "cli/check/experiments.hpp"

namespace steplog::cli {

/// Makes the experiments for a long log in a few replays. It varies the conditions of all causes at once,
/// three times over. Only if a run departs does it vary them one by one, and then only for the steps just
/// before.
///
/// It returns false, and adds nothing, if runs differ in a way that this cannot sort out.
bool screen(PinnedRunner& runner, const Baseline& baseline, const LogSummary& recording,
            const Examination& examination, std::vector<Experiment>& experiments);

}  // namespace steplog::cli
