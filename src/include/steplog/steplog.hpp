#pragma once

// Includes all of steplog's C++ API, except for the hosts in sdl.hpp and terminal.hpp. Include it before any
// CEREAL_REGISTER_TYPE.
//
// The headers that it lists are the reference for that API. Read those, but include this one, because their
// file names may change in any release. So may everything in `steplog::detail`.

#include "steplog/allocator_hooks.hpp"
#include "steplog/clock.hpp"
#include "steplog/error.hpp"
#include "steplog/image.hpp"
#include "steplog/input.hpp"
#include "steplog/input_collector.hpp"
#include "steplog/options.hpp"
#include "steplog/oscillator.hpp"
#include "steplog/pacer.hpp"
#include "steplog/peer.hpp"
#include "steplog/random.hpp"
#include "steplog/recorder.hpp"
#include "steplog/result.hpp"
#include "steplog/run.hpp"
#include "steplog/session.hpp"
#include "steplog/stage.hpp"
#include "steplog/state.hpp"
