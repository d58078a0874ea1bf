#include "cli/lines/one_build.hpp"

#include "cli/lines/reads.hpp"

namespace steplog::cli {
namespace {

void add_read(std::array<TracedStep*, 2> steps, const Parting::Read& read, const std::string& other_name,
              Traced& traced) {
  const auto described = [&](std::size_t side) {
    const Region memory = memory_read_by(steps[side]->trace(), read.events[side], read.inputs[side]).first;
    DescribedRead one(*steps[side], read.events[side], read.inputs[side], memory);
    one.find_last_write(true);
    return one;
  };
  // The probe's own variables are where it keeps the time and the random numbers that it hands out.
  if (steps[0]->trace().events[read.events[0]].role == Role::tool)
    return add_line(traced.lines, {"parts at", steps[0]->trace().lines_of(read.events[0]),
                                   "makes a call that gives " + other_name + " another result", true});
  const std::array sides{described(0), described(1)};
  const auto value = [&](std::size_t side) {
    return sides[side].describe(
        memory_read_by(steps[side]->trace(), read.events[side], read.inputs[side]).second);
  };
  // Where only one run has set the variable, that is the one with more writes.
  const auto writes = [&sides](std::size_t side) {
    return sides[side].last_write() ? sides[side].last_write()->count : 0;
  };
  const DescribedRead& telling = sides[writes(1) > writes(0) ? 1 : 0];
  traced.culprit = telling.culprit();
  traced.summary = fmt::format("{} {}", steps[0]->run().subject(), telling.what_it_does());
  traced.proof = fmt::format("it is {} here, and {} in {}", value(0), value(1), other_name);
  add_line(traced.lines, telling.read_line("; " + traced.proof, true));
  if (traced.culprit == Culprit::unset_memory) add_line(traced.lines, telling.declaration_line(true));
  add_line(traced.lines, telling.origin_line(true));
}

}  // namespace

// The line is that of the function with the jump, and not that of a helper which it calls.
BlamedLine lone_line(const Parting& parting, const std::array<const Trace*, 2>& traces,
                     const std::array<std::string, 2>& names) {
  if (parting.lone.event == 0) return {};
  std::vector<SourceLine> stack = traces[parting.lone.side]->lines_of(parting.lone.event);
  const std::ptrdiff_t depth = std::ssize(traces[0]->lines_of(parting.fork));
  stack.erase(stack.begin(), stack.end() - std::min(depth, std::ssize(stack)));
  // An optimizer gives some instructions the line at which their function begins.
  const SourceLine* fork = traces[0]->line_of(parting.fork);
  if (fork != nullptr && !stack.empty() && stack[0].function == fork->function && stack[0].line < fork->line)
    return {};
  return {"leads to", std::move(stack),
          fmt::format("takes a path in {} that it does not take in {}", names[parting.lone.side],
                      names[1 - parting.lone.side]),
          true};
}

BlamedLine deciding_line(const Parting& parting, const Trace& first, const std::string& other_name) {
  if (parting.last_fork == 0) return {};
  return {"decided at", first.lines_of(parting.last_fork), cat("goes another way in ", other_name), true};
}

Traced compare_one_build(TracedStep& own, TracedStep& other, const OtherRun& about) {
  const Parting parting = find_parting(own, other.observed(), about.varies_addresses);
  const std::array traces{&own.trace(), &other.trace()};
  Traced traced;
  const auto add = [&](const char* label, EventId event, const std::string& evidence, std::size_t side = 0) {
    if (event != 0) add_line(traced.lines, {label, traces[side]->lines_of(event), evidence, true});
  };
  if (parting.write.event != 0 &&
      leaves_unset(traces[parting.write.side]->events[parting.write.event].role)) {
    traced.culprit = Culprit::unset_memory;
    add("allocated at", parting.write.event, "gives a block in which a field that differs is then never set",
        parting.write.side);
  }
  const bool is_read_first = parting.number_read && (parting.free_result == 0 ||
                                                     parting.number_read->events[0] < parting.free_result);
  if (is_read_first) {
    add_read({&own, &other}, *parting.number_read, about.name, traced);
  } else {
    add("parts at", parting.free_result,
        fmt::format("gets another result from the same values in {}", about.name));
  }
  if (traced.lines.empty() && parting.pointer_read && parting.fork == 0)
    add("read at", parting.pointer_read->events[0],
        fmt::format("takes a pointer that is another in {}", about.name));
  // With no value to blame, the first jump that went two ways leads the report.
  const std::string first_fork = fmt::format("is where {} first goes another way", about.name);
  if (traced.lines.empty()) {
    add("parts at", parting.fork, first_fork);
    for (const EventId crossing : parting.crossings) {
      if (traced.lines.size() == 2) break;
      add("read at", crossing, fmt::format("comes upon another element in {}", about.name));
    }
  }
  if (!about.varies_addresses) {
    add_line(traced.lines, deciding_line(parting, own.trace(), about.name));
    add_line(traced.lines, lone_line(parting, traces, {"the replay", about.name}));
  }
  add("parts at", parting.fork, first_fork);
  add("written at", parting.write.event, "writes a field that differs", parting.write.side);
  return traced;
}

}  // namespace steplog::cli
