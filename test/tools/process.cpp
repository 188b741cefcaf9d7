#include "process.h"

#include <filesystem>
#include <sstream>
#include <stdexcept>

#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tools_test {
namespace {

std::string drain(int descriptor) {
  std::string text;
  char block[4096];
  for (ssize_t size; (size = read(descriptor, block, sizeof block)) > 0;)
    text.append(block, size);
  close(descriptor);
  return text;
}

pid_t start(Words &arguments, int out, int err) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("gpcl");
  std::vector<char *> pointers = {program.data()};
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  pid_t child = 0;
  const int failure =
      posix_spawn(&child, program.c_str(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure)
    throw std::runtime_error("cannot start " + program);
  return child;
}

} // namespace

bool can_open_terminal() {
  int ends[2];
  if (openpty(&ends[0], &ends[1], nullptr, nullptr, nullptr) != 0)
    return false;
  close(ends[0]);
  close(ends[1]);
  return true;
}

Outcome run_gpcl(Words arguments, const std::string &options, Errors errors) {
  std::istringstream words(options);
  for (std::string word; words >> word;)
    arguments.push_back(word);
  int err[2];
  const int out = memfd_create("out", MFD_CLOEXEC);
  const int failure = errors == Errors::to_terminal
                          ? openpty(&err[0], &err[1], nullptr, nullptr, nullptr)
                          : pipe2(err, O_CLOEXEC);
  if (out < 0 || failure)
    throw std::runtime_error("cannot capture the command's output");
  const pid_t child = start(arguments, out, err[1]);
  close(err[1]);
  const std::string messages = drain(err[0]);
  int status = 0;
  waitpid(child, &status, 0);
  lseek(out, 0, SEEK_SET);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, drain(out), messages};
}

} // namespace tools_test
