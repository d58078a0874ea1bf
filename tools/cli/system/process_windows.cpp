#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <thread>

#include "cli/system/interrupt.hpp"
#include "cli/system/process.hpp"
#include "os/system.hpp"
#include "os/windows.hpp"

namespace steplog::cli {
namespace {

SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};

// As the C run-time library splits it again: backslashes are doubled before a quote only.
std::wstring command_line_of(const std::vector<std::string>& words) {
  std::wstring line;
  for (const std::string& word : words) {
    line += line.empty() ? L"\"" : L" \"";
    std::size_t backslashes = 0;
    for (const wchar_t c :
         &word == words.data() ? from_utf8(word).make_preferred().native() : to_wide(word)) {
      if (c == L'"') line.append(backslashes + 1, L'\\');
      backslashes = c == L'\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, L'\\') += L'"';
  }
  return line;
}

std::wstring environment_block(const std::map<std::string, std::optional<std::string>>& changes) {
  std::wstring block;
  wchar_t* own = GetEnvironmentStringsW();
  for (const wchar_t* entry = own; *entry != 0; entry += std::wcslen(entry) + 1) {
    if (!changes.contains(to_utf8(std::wstring(entry, std::wcscspn(entry, L"=")))))
      block.append(entry) += L'\0';
  }
  FreeEnvironmentStringsW(own);
  for (const auto& [name, value] : changes) {
    if (value) block.append(to_wide(fmt::format("{}={}", name, *value))) += L'\0';
  }
  return block;
}

OwnedHandle open_for_child(const std::wstring& name, DWORD disposition) {
  OwnedHandle handle(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE, &inheritable, disposition, 0, nullptr));
  if (handle.get() == INVALID_HANDLE_VALUE) fail_windows(to_utf8(name), "open");
  return handle;
}

// This process's end of a new two-way pipe.
HANDLE open_pipe(OwnedHandle& far_end) {
  static std::atomic<unsigned> pipes;
  const std::wstring name = to_wide(fmt::format("\\\\.\\pipe\\steplog-{}-{}", process_id(), pipes++));
  OwnedHandle near_end(CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                        PIPE_REJECT_REMOTE_CLIENTS, 1, 65536, 65536, 0, nullptr));
  if (near_end.get() == INVALID_HANDLE_VALUE) fail_windows("pipe", "create");
  far_end = open_for_child(name, OPEN_EXISTING);
  return near_end.release();
}

}  // namespace

struct Process::Handles {
  OwnedHandle job;  // Closing it kills all in it.
  OwnedHandle process;
  std::array<OwnedHandle, 2> outputs;
};

Process::Process(const Launch& launch) : handles_(std::make_unique<Handles>()) {
  // A child gets every inheritable handle, so no two are prepared at once.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const OwnedHandle nothing = open_for_child(L"NUL", OPEN_EXISTING);
  std::array<OwnedHandle, 2> outputs;
  OwnedHandle far_end;
  for (const std::size_t stream : {0U, 1U}) handles_->outputs[stream].reset(open_pipe(outputs[stream]));
  auto changes = launch.environment;
  if (launch.with_channel) {
    channel_.emplace(HandleToLong(open_pipe(far_end)));
    changes[channel_variable] = std::to_string(HandleToLong(far_end.get()));
  }

  handles_->job.reset(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(handles_->job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);  // Inherited: a crash opens no dialog.

  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = launch.interactive ? 0 : STARTF_USESTDHANDLES;
  startup.hStdInput = nothing.get();
  startup.hStdOutput = outputs[0].get();
  startup.hStdError = outputs[1].get();
  PROCESS_INFORMATION started{};
  std::wstring line = command_line_of(launch.words);
  std::wstring environment = environment_block(changes);
  const DWORD flags =
      CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | (launch.interactive ? 0 : CREATE_NEW_PROCESS_GROUP);
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags, environment.data(), nullptr,
                     &startup, &started) == 0) {
    fail_windows(launch.words[0], "start");
  }
  handles_->process.reset(started.hProcess);
  AssignProcessToJobObject(handles_->job.get(), started.hProcess);
  ResumeThread(OwnedHandle(started.hThread).get());
}

// Waits, since its files cannot be removed while it has them open.
Process::~Process() {
  TerminateJobObject(handles_->job.get(), 1);
  TerminateProcess(handles_->process.get(), 1);
  WaitForSingleObject(handles_->process.get(), INFINITE);
}

std::optional<Exit> Process::wait(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    throw_if_interrupted();
    const bool ended = WaitForSingleObject(handles_->process.get(), 1) == WAIT_OBJECT_0;
    std::array<char, 65536> chunk;
    DWORD count = 0;
    for (const std::size_t stream : {0U, 1U}) {
      const HANDLE pipe = handles_->outputs[stream].get();
      if (PeekNamedPipe(pipe, nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0 ||
          ReadFile(pipe, chunk.data(), static_cast<DWORD>(chunk.size()), &count, nullptr) == 0) {
        continue;
      }
      const char* end = std::remove(chunk.data(), chunk.data() + count, '\r');
      keep_output(stream, {chunk.data(), static_cast<std::size_t>(end - chunk.data())});
    }
    if (DWORD code = 0; ended && GetExitCodeProcess(handles_->process.get(), &code) != 0)
      return Exit{static_cast<int>(code), 0};
    has_message_ = channel_ && (PeekNamedPipe(LongToHandle(channel_->descriptor()), nullptr, 0, nullptr,
                                              &count, nullptr) == 0 ||
                                count != 0);
  } while (!has_message_ && std::chrono::steady_clock::now() < deadline);
  return std::nullopt;
}

// Only the probe is found by this, and there is none here.
Path own_program() { return {}; }

unsigned affordable_jobs() { return std::numeric_limits<unsigned>::max(); }
int child_channel_descriptor() { return Channel::inherited; }

bool Exit::is_abort() const { return code == 3; }
bool Exit::is_kill() const { return false; }

// An exception's code is negative as an int.
std::string Exit::describe() const {
  return code < 0 ? "exception 0x" + hex(static_cast<std::uint32_t>(code), 8)
                  : fmt::format("exit code {}", code);
}

}  // namespace steplog::cli
