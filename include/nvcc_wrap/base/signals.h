#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <vector>

namespace nvcc_wrap {

// When a signal stops nvcc, it exits as if the compile had failed, and we would start a repair. So
// we take note of signals ourselves. Asio's signal_set cannot serve: it does not say who sent one.

/// Unwinds the stack after a signal, so that temporary files and job slots are given up.
struct Interrupted {
  int signal = 0;
};

/// Catches INT, TERM, HUP and QUIT, except those that we were started ignoring (as by nohup), and
/// turns SIGPIPE into a failed write.
void catch_signals();
/// The first signal caught, or 0.
int caught_signal();
void throw_if_interrupted();
/// Gives `work` two seconds even if a signal has been caught, and ignores its failure. It is for
/// last words, which must not hang on a reader that has stalled.
void with_grace_period(const std::function<void()>& work) noexcept;
[[noreturn]] void end_by_signal(int signal);

/// Our parent may have left SIGCHLD ignored or blocked. We would then never learn how a child
/// ended, so this gives it its default handling.
void listen_for_children();
/// Undoes that and hold_signals(), for a program that is to start as it would have without us.
void restore_inherited_signals();

/// From now on, the signals that a user sends to end a build wait for wait_for_held_signal().
void hold_signals();
/// Sleeps until a child ends or a signal comes, but no longer than a fifth of a second. Returns the
/// signal if children have not had it too.
std::optional<int> wait_for_held_signal();

// The compilers stay in our process group, so that Ctrl-C and Ctrl-Z reach them. But nvcc passes no
// signal on to its tools and leaves its files behind, so stopping it falls to us.

/// Makes us the parent of processes whose own parent has died, so that we can still find them.
void adopt_orphans();

/// All that we started, and that they started, but for daemons.
std::vector<pid_t> descendants();

/// Sends `signal` to all our descendants, then TERM and KILL to those that linger.
/// Returns when they are gone, and with them the temporary files of any nvcc among them or in
/// `seen_lately`.
void stop_descendants(const std::vector<pid_t>& seen_lately, int signal);

}  // namespace nvcc_wrap
