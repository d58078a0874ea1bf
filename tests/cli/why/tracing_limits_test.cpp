// What a changed run cannot do, and what `why` says where it cannot trace.

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/lines.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

// A socket in a test's own folder, which nothing may reach.
class Peer {
 public:
  explicit Peer(const Path& path) {
    sockaddr_un address{AF_UNIX, {}};
    path.string().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { ::close(socket_); }

  [[nodiscard]] bool has_message() const {
    char byte = 0;
    return ::recv(socket_, &byte, 1, MSG_DONTWAIT) >= 0;
  }

 private:
  int socket_ = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

}  // namespace

TEST_CASE_METHOD(Players, "a changed run cannot write, send, signal or start anything") {
  if (!can_trace()) return;
  const std::string more = GENERATE("", " spawns=1", " spins=1");
  play("harmful");
  write_text(*this / "kept.txt", "kept");
  const Peer peer(*this / "peer");
  const std::string log = read_text(*this / "a.steplog");
  const Strings before = files();

  const Json result = why("harmful" + more);
  INFO(result.dump(1));
  // The hit shows that the harm was tried. The other two never get to the end of the step.
  if (more.empty()) CHECK_HAS(result.at("findings").at(0).at("evidence").dump(), "is_armed");
  CHECK(files() == before);
  CHECK(read_text(*this / "kept.txt") == "kept");
  CHECK(read_text(*this / "a.steplog") == log);
  CHECK(!peer.has_message());
}

TEST_CASE_METHOD(Players, "no copy of the game outlives a command that is killed") {
  if (!can_trace()) return;
  // With a slow step, a copy that spins is given seconds.
  const std::string game = cat("bugs harmful spins=1 at=0 steps=2 slow=1 mark=", path().filename().string());
  play(game.substr(5));
  const std::string count = cat("$(pgrep -c -f '^", game, "')");
  must(cat("steplog why --game '", game, "' a.steplog >/dev/null 2>progress & ",
           "until grep -q tracing progress && [ ", count,
           " -ge 3 ]; do kill -0 $! || exit 1; done; kill -9 $!; ", "for i in $(seq 100); do [ ", count,
           " = 0 ] && exit 0; sleep 0.05; done; exit 1"));
}

TEST_CASE_METHOD(Players, "a step that needs its threads gets the rest of the answer") {
  if (!can_trace()) return;
  play("volume_in_thread");
  const Json result = why("volume_in_thread");
  CHECK(result.at("causes").empty());
  CHECK(result.at("fields")[0].at("path") == "gold");
  CHECK_HAS(result.at("notes").dump(),
            "step 83 starts or waits for other threads, so no change to it could be tried");
}

TEST_CASE_METHOD(Players, "where ptrace is not allowed, why says so") {
  if (!can_trace()) return;
  write_text(*this / "deny.c", "#include <errno.h>\nlong ptrace() { errno = EPERM; return -1; }\n");
  must("gcc -shared -fPIC deny.c -o deny.so");
  play("gore");
  const Json result = run("LD_PRELOAD=$PWD/deny.so steplog why --json --game 'bugs gore' a.steplog").result();
  CHECK(result.at("verdict") == "diverged");
  CHECK_HAS(result.at("fields")[0].dump(), "one draw ahead");
  CHECK_HAS(result.at("notes").dump(), "no line was found, because ptrace is not allowed here");
}

TEST_CASE_METHOD(Players, "tracing needs no privilege, and sees through a launcher") {
  if (!can_trace()) return;
  play("zoom");
  write_text(*this / "launch", "#!/bin/sh\n./bugs \"$@\"\necho done\n");
  must(
      "mkdir bin lib && cp $(command -v steplog) bin && cp $(command -v bugs) . && cp -r $(dirname $(command "
      "-v steplog))/../lib/steplog lib && chmod -R a+rX . && chmod a+x launch");
  const std::string as_nobody =
      ::geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups env TMPDIR=/tmp " : "";
  const Json result = run(as_nobody + "bin/steplog why --json --game './launch zoom' a.steplog").result();
  blamed(result, "read", "zoom");
  blamed(result, "set", "zoom");
}

}  // namespace steplog::test
