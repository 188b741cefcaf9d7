// Runs the gpcl command that lies beside the test program.
#ifndef GPCL_TEST_TOOLS_PROCESS_H
#define GPCL_TEST_TOOLS_PROCESS_H

#include "files.h"

namespace tools_test {

struct Outcome {
  int code; // -1 if a signal ended it
  std::string out;
  std::string err;
};

enum class Errors { to_pipe, to_terminal };

// False where /dev/pts is not mounted, as in a bare chroot.
bool can_open_terminal();

// `options` are split at blanks and follow the `arguments`, which are taken as they are.
Outcome run_gpcl(Words arguments, const std::string &options = "", Errors errors = Errors::to_pipe);

} // namespace tools_test

#endif
