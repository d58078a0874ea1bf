// Holds 60 Hz with steplog::Pacer and with a plain sleep loop, side by side, and prints how well each did.
// Usage: bench_pacing [SECONDS]

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <steplog/steplog.hpp>
#include <thread>

namespace {

using Time = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
constexpr int rate = 60;
constexpr Seconds frame(1.0 / rate);

double thread_cpu_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

// Once a second a frame takes 30 ms. It sleeps, so that the CPU time is all the waiting's own.
template <class Wait>
void measure(const char* name, int seconds, Wait wait) {
  wait(Time::now());
  std::vector<double> errors_us;
  const double cpu_before = thread_cpu_seconds();
  const auto began = Time::now();
  for (int i = 0; i < seconds * rate; ++i) {
    const auto frame_began = Time::now();
    if (i % rate == 10) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    wait(frame_began);
    const bool catching_up = i % rate >= 10 && i % rate <= 12;
    if (!catching_up) errors_us.push_back(std::abs(Seconds(Time::now() - frame_began - frame).count()) * 1e6);
  }
  const double took = Seconds(Time::now() - began).count();
  std::sort(errors_us.begin(), errors_us.end());
  std::printf("%-11s drift %.4f%%  jitter median %.0f us, p99 %.0f us  CPU %.2f%%\n", name,
              100 * (took / seconds - 1), errors_us[errors_us.size() / 2],
              errors_us[errors_us.size() * 99 / 100], 100 * (thread_cpu_seconds() - cpu_before) / took);
}

}  // namespace

int main(int argc, char** argv) {
  const int seconds = argc > 1 ? std::max(std::atoi(argv[1]), 1) : 60;
  std::thread plain([seconds] {
    measure("sleep loop", seconds,
            [](Time::time_point began) { std::this_thread::sleep_for(frame - (Time::now() - began)); });
  });
  steplog::Pacer pacer(rate);
  measure("Pacer", seconds, [&pacer](Time::time_point /*began*/) { pacer.wait(); });
  plain.join();
}
