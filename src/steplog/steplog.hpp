#pragma once

// All that a game needs. Include it before any CEREAL_REGISTER_TYPE. Whatever is in `steplog::detail`, and
// the names of the other headers, may change in any release.

#include "steplog/base/error.hpp"
#include "steplog/base/random.hpp"
#include "steplog/clock/clock.hpp"
#include "steplog/clock/oscillator.hpp"
#include "steplog/hosts/pacer.hpp"
#include "steplog/image/image.hpp"
#include "steplog/input/collector.hpp"
#include "steplog/input/input.hpp"
#include "steplog/session/direct.hpp"
#include "steplog/session/run.hpp"
#include "steplog/session/session.hpp"
