// Two stages on one thread, the second up to eight steps behind. Usage: relay [abort STEP | stall STEP]

#include <steplog/steplog.hpp>

int main(int argc, char** argv) try {
  const std::string fault = argc > 2 ? argv[1] : "";
  const std::uint64_t fault_step = argc > 2 ? std::stoull(argv[2]) : 0;
  steplog::Options options = steplog::Options::from_environment("relay", {60, 60});
  options.max_lead = 8;
  options.stall_ms = 50;
  steplog::Session session(options);
  std::uint64_t begun = 0;
  std::uint64_t ended = 0;
  steplog::Stage first = session.add_stage("first", begun);
  steplog::Stage second = session.add_stage("second", ended);
  session.start_stages();
  for (bool input = false; session.running() || ended != begun; second.end_step(ended++)) {
    while (session.can_begin_step()) {
      session.begin_step(input);
      first.end_step(begun++);
    }
    if (fault == "abort" && ended == fault_step) std::abort();
    if (fault == "stall" && ended == fault_step) session.wait_for_stages();
  }
  return session.finish().exit_code();
} catch (const steplog::Error&) {
  return 2;
}
