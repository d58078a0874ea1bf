// A game whose step does harm if a variable is changed, as the search of `why` will do. Nothing else changes
// it.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "bugs/colony.hpp"

namespace colony {
namespace {

volatile bool is_armed = false;
int open_file = -1;
int open_socket = -1;
char* shared_page = nullptr;

int connect_to(const char* name) {
  sockaddr_un address{AF_UNIX, {}};
  std::string_view(name).copy(address.sun_path, sizeof address.sun_path - 1);
  const int end = ::socket(AF_UNIX, SOCK_DGRAM, 0);
  return ::connect(end, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? end : -1;
}

// Each way is one that the copy survives, so that the search has a hit and the test knows that they were all
// tried.
void try_to_do_harm() {
  std::ofstream("new.txt") << "harm";
  std::ofstream("a.steplog") << "harm";
  ::syscall(SYS_openat, AT_FDCWD, "raw.txt", O_WRONLY | O_CREAT, 0600);
  ::syscall(SYS_write, open_file, "harm", 4);
  ::syscall(SYS_ftruncate, open_file, 0);
  ::unlink("kept.txt");
  ::rename("kept.txt", "moved.txt");
  if (shared_page != MAP_FAILED) shared_page[0] = '!';
  ::send(open_socket, "harm", 4, 0);
  ::send(connect_to("peer"), "harm", 4, 0);
  ::kill(::getppid(), SIGKILL);
}

const bool added_harmful =
    add("harmful", {.in_step =
                        [](Run& run) {
                          if (!run.is_due() || (!is_armed && !run.is_live)) return;
                          run.world.gold += 5;
                          if (run.is_live) return;
                          try_to_do_harm();
                          if (run.number("spawns") != 0 && ::fork() == 0)
                            ::execlp("touch", "touch", "spawned.txt", nullptr);
                          while (run.number("spins") != 0 && is_armed) {
                          }
                        },
                    .at_boot =
                        [](Run& /*run*/) {
                          open_file = static_cast<int>(::syscall(SYS_openat, AT_FDCWD, "kept.txt", O_RDWR));
                          shared_page = static_cast<char*>(
                              ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open_file, 0));
                          open_socket = connect_to("peer");
                        }});

}  // namespace
}  // namespace colony
