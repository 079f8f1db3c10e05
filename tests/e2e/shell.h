// Runs the real executable as a user would.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "tests/support/support.h"

namespace firth {

struct Outcome {
  int code;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;
};

// A bash command in `folder`, with firth on its PATH and the store in ./store. It is killed with
// its children if it outlives this object.
class Process {
 public:
  Process(const fs::path& folder, const std::string& command);
  Process(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  Outcome Wait();
  std::string ErrorsSoFar() const { return ReadFile(err_); }

  // For a server: waits until it listens, and gives a field of that log line, such as "address".
  std::string Listening(const std::string& field = "address") const;

 private:
  fs::path out_;
  fs::path err_;
  pid_t pid_ = 0;
};

class ShellTest : public FolderTest {
 protected:
  Outcome Run(const std::string& command) const { return Process(folder_, command).Wait(); }
  // Standard output; the command must succeed.
  std::string Output(const std::string& command) const;
  // Standard error; the command must fail and print no results.
  std::string Failure(const std::string& command) const;

  // Imports owl, fox, elk and car as the space "s".
  void ImportAnimals() const;
};

}  // namespace firth
