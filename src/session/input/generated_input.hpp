#pragma once

#include <optional>

#include "session/input/input_source.hpp"
#include "session/input/returned_inputs.hpp"

namespace steplog::detail {

/// Makes up inputs from a seed, for `steplog record --random`. docs/scripts.md says how.
class InputRandomizer {
 public:
  explicit InputRandomizer(std::uint64_t seed);
  void next(const InputRef& into);

 private:
  void vary(const Field& field);

  Random random_;
  Value last_;
  Encoder encoder_;
  ShapeCache shapes_;
  InputLoader loader_;
};

/// Inputs that need no file and no player. It never runs out, so something else has to stop the run.
class GeneratedInput final : public InputSource {
 public:
  /// With a seed the inputs are random. Without one, each is the default value of the game's input type.
  explicit GeneratedInput(std::optional<std::uint64_t> seed = std::nullopt) {
    if (seed) randomizer_.emplace(*seed);
  }

  SuppliedInput supply(const Step& /*step*/, const InputRef& input) override {
    if (!returned_.supply(input)) supply_past_end(input);
    return {};
  }
  void supply_past_end(const InputRef& input) override {
    randomizer_ ? randomizer_->next(input) : input.functions->reset(input.object);
  }
  void take_back(std::uint64_t /*index*/, std::vector<Value>&& inputs) override {
    returned_.take_back(std::move(inputs));
  }
  void rewind(std::uint64_t target, std::uint64_t from) override { returned_.rewind(target, from); }

 private:
  std::optional<InputRandomizer> randomizer_;
  ReturnedInputs returned_;
};

}  // namespace steplog::detail
