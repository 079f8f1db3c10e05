#include "tests/e2e/shell.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace firth {

Process::Process(const fs::path& folder, const std::string& command)
    : out_(UniquePath(folder, ".out-")), err_(UniquePath(folder, ".err-")) {
  std::string script = fmt::format(
      "cd '{}'; exec </dev/null >'{}' 2>'{}'; set -eo pipefail; export FIRTH_STORE=store "
      "PATH='{}':$PATH\n{}",
      folder.string(), out_.string(), err_.string(),
      fs::path(FIRTH_EXECUTABLE).parent_path().string(), command);
  std::string shell = "bash";
  std::string flag = "-c";
  const std::array<char*, 4> arguments = {shell.data(), flag.data(), script.data(), nullptr};
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (posix_spawnp(&pid_, "bash", nullptr, &attributes, arguments.data(), environ) != 0)
    throw std::runtime_error("no bash");
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const { kill(-pid_, signal); }

Outcome Process::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ReadFile(out_),
          ReadFile(err_)};
}

std::string Process::Listening(const std::string& field) const {
  std::string log;
  Eventually([&] {
    return (log = ErrorsSoFar()).find("\"listening\"") != log.npos ||
           log.find("firth: ") != log.npos;
  });
  const size_t key = log.find('"' + field + "\":\"");
  if (key == log.npos) throw std::runtime_error("the server did not start: " + log);
  const size_t start = key + field.size() + 4;
  return log.substr(start, log.find('"', start) - start);
}

std::string ShellTest::Output(const std::string& command) const {
  const Outcome outcome = Run(command);
  EXPECT_EQ(outcome.code, 0) << command << '\n' << outcome.err;
  return outcome.out;
}

std::string ShellTest::Failure(const std::string& command) const {
  const Outcome outcome = Run(command);
  EXPECT_THAT(outcome.code, testing::AnyOf(1, 2)) << command << '\n' << outcome.err;
  EXPECT_EQ(outcome.out, "") << command;
  return outcome.err;
}

void ShellTest::ImportAnimals() const {
  Write("animals.txt", "4 2\nowl 1 0\nfox 4 3\nelk 3 4\ncar 0 -50\n");
  Output("firth import animals.txt --name s");
}

}  // namespace firth
