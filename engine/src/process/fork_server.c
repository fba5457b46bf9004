// Preloaded into a program, this holds it just before `main`, and forks it there for each request.
//
// A request on standard input is its size, and then a folder and arguments, each ended by a zero. The answer on
// standard output is the child's status and its microseconds of CPU time. Each number has 8 bytes.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_REQUEST 65536
#define MOST_ARGUMENTS 1024

typedef int Main(int, char **, char **);
typedef int Start(Main *, int, char **, void *, void *, void *, void *);

static Main *real_main;
static char request[LONGEST_REQUEST + 1];
static char *arguments[MOST_ARGUMENTS + 1];

static void receive(void *buffer, size_t size) {
  for (ssize_t count; size > 0; buffer = (char *)buffer + count, size -= (size_t)count)
    if ((count = read(STDIN_FILENO, buffer, size)) <= 0)
      _exit(0);
}

static void answer(int64_t status, int64_t microseconds) {
  int64_t numbers[] = {status, microseconds};
  if (write(STDOUT_FILENO, numbers, sizeof numbers) != sizeof numbers)
    _exit(0);
}

static void redirect(int stream, const char *path, int flags) {
  close(stream);
  // The lowest free number is the one that was just closed.
  if (open(path, flags, 0600) != stream)
    _exit(127);
}

// The program's own arguments come first. For a script, they hold its name.
static int run_request(int argc, char **argv, size_t size) {
  int count = 0;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (chdir(request) != 0 || setenv("PWD", request, 1) != 0 || setenv("TMPDIR", request, 1) != 0)
    _exit(127);
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, ".stdout", O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDERR_FILENO, ".stderr", O_WRONLY | O_CREAT | O_TRUNC);
  for (; count < argc && count < MOST_ARGUMENTS; count++)
    arguments[count] = argv[count];
  for (size_t at = strlen(request) + 1; at < size && count < MOST_ARGUMENTS; at += strlen(request + at) + 1)
    arguments[count++] = request + at;
  return real_main(count, arguments, environ);
}

static int serve(int argc, char **argv, char **environment) {
  (void)environment;
  unsetenv("LD_PRELOAD");
  // That signal would come when the thread ends that has started it. The end of its input serves instead.
  prctl(PR_SET_PDEATHSIG, 0);
  answer(-1, -1);
  for (;;) {
    uint64_t size;
    int status;
    struct rusage usage;
    receive(&size, sizeof size);
    if (size > LONGEST_REQUEST)
      _exit(1);
    receive(request, size);
    pid_t child = fork();
    if (child == 0)
      return run_request(argc, argv, size);
    if (child < 0 || wait4(child, &status, 0, &usage) != child)
      _exit(1);
    answer(status, (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
                       usage.ru_stime.tv_usec);
  }
}

int __libc_start_main(Main *main, int argc, char **argv, void *init, void *fini, void *loader_fini, void *stack_end) {
  Start *start = (Start *)dlsym(RTLD_NEXT, "__libc_start_main");
  real_main = main;
  return start(serve, argc, argv, init, fini, loader_fini, stack_end);
}
