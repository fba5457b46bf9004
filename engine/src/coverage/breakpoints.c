// Preloaded into an analyzer and its children, this records which basic blocks they reach.
//
// Sherlock keeps a copy of the analyzer's code with an `int3` on each block. This library maps the copy over the code.
// At a trap it logs the block, and puts the original byte back, so that each block costs one trap at most.
//
// SHERLOCK_MODULES has two lines for each file: its path, and that of its copy. SHERLOCK_HITS names the log, of
// numbers of 8 bytes: how many hits there are, and then each as its file's number and its offset there.
// With SHERLOCK_CENSUS instead, the path of each file with code is appended to the file that it names.

#if defined(__x86_64__)

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define INT3 0xcc
#define OFFSET_BITS 48
#define MOST_REGIONS 64
#define LONGEST_PATH 4096

// The function of that name that this library stands in front of.
#define NEXT(function) \
  ({ \
    static __typeof__(function) *next; \
    next = next ? next : (__typeof__(function) *)dlsym(RTLD_NEXT, #function); \
  })

typedef struct {
  uint8_t *code;
  uint8_t *original;
  size_t size;
  // What the log calls its first byte.
  uint64_t place;
} Region;

static Region regions[MOST_REGIONS];
static volatile int region_count;
static uint64_t *hit_log;
static uint64_t log_capacity;
// What the program believes to happen at SIGTRAP.
static struct sigaction programs_action;

// A trap that is not ours is the program's business, and its handler must meet none of ours.
static void hand_over(void) {
  for (; region_count > 0; region_count--) {
    Region *region = &regions[region_count - 1];
    mprotect(region->original, region->size, PROT_READ | PROT_EXEC);
    mremap(region->original, region->size, region->size, MREMAP_MAYMOVE | MREMAP_FIXED, region->code);
  }
  NEXT(sigaction)(SIGTRAP, &programs_action, NULL);
  raise(SIGTRAP);
}

static void on_trap(int number, siginfo_t *info, void *context) {
  (void)number;
  greg_t *next_instruction = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  for (int index = 0; index < region_count && info->si_code == SI_KERNEL; index++) {
    Region *region = &regions[index];
    size_t offset = (uintptr_t)*next_instruction - 1 - (uintptr_t)region->code;
    if (offset < region->size && region->original[offset] != INT3) {
      uint64_t slot = __atomic_add_fetch(&hit_log[0], 1, __ATOMIC_RELAXED);
      if (slot < log_capacity)
        hit_log[slot] = region->place + offset;
      region->code[offset] = region->original[offset];
      --*next_instruction;
      return;
    }
  }
  hand_over();
}

static void *map_privately(const char *path, size_t size, off_t offset, int protection) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return MAP_FAILED;
  void *mapped = mmap(NULL, size, protection, MAP_PRIVATE, file, offset);
  close(file);
  return mapped;
}

static int open_log(void) {
  const char *path = getenv("SHERLOCK_HITS");
  int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0)
    return 0;
  off_t size = lseek(file, 0, SEEK_END);
  void *mapped = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (mapped == MAP_FAILED)
    return 0;
  hit_log = mapped;
  log_capacity = (uint64_t)size / sizeof *hit_log;

  // The handler of another signal may interrupt this one, and reach a breakpoint itself.
  struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
  NEXT(sigaction)(SIGTRAP, &action, &programs_action);
  sigaddset(&action.sa_mask, SIGTRAP);
  NEXT(sigprocmask)(SIG_UNBLOCK, &action.sa_mask, NULL);
  return 1;
}

static void arm(const char *path, const char *copy, uint8_t *code, size_t size, off_t offset, uint64_t number) {
  if (region_count == MOST_REGIONS || (!hit_log && !open_log()))
    return;
  // If it were executable, the next look at the mappings would arm it too.
  uint8_t *original = map_privately(path, size, offset, PROT_READ);
  // The copy is mapped elsewhere first, since a refused MAP_FIXED may leave nothing in the code's place.
  uint8_t *armed = map_privately(copy, size, offset, PROT_READ | PROT_WRITE | PROT_EXEC);
  if (original == MAP_FAILED || armed == MAP_FAILED)
    return;
  regions[region_count] = (Region){code, original, size, (number << OFFSET_BITS) + (uint64_t)offset};
  region_count++;
  mremap(armed, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, code);
}

// `path` ends with its line's end.
static void arm_if_listed(const char *modules, char *path, uint8_t *code, size_t size, off_t offset) {
  size_t length = strlen(path);
  for (uint64_t number = 0; *modules; number++) {
    const char *copy = strchr(modules, '\n');
    const char *end = copy ? strchr(copy + 1, '\n') : NULL;
    if (!end)
      return;
    if (strncmp(modules, path, length) == 0) {
      char copy_path[LONGEST_PATH];
      snprintf(copy_path, sizeof copy_path, "%.*s", (int)(end - copy - 1), copy + 1);
      path[length - 1] = 0;
      arm(path, copy_path, code, size, offset, number);
      return;
    }
    modules = end + 1;
  }
}

static void append(const char *file_path, const char *line) {
  int file = open(file_path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0)
    return;
  // A line that is lost only leaves its file without coverage.
  ssize_t written = write(file, line, strlen(line));
  (void)written;
  close(file);
}

// Code that is armed already has the path of its copy, and is passed over.
__attribute__((constructor)) static void look_at_mappings(void) {
  const char *modules = getenv("SHERLOCK_MODULES"), *census = getenv("SHERLOCK_CENSUS");
  int programs_errno = errno;
  FILE *mappings = fopen("/proc/self/maps", "re");
  char line[LONGEST_PATH + 128];
  while (mappings && fgets(line, sizeof line, mappings)) {
    char *path = strchr(line, '/'), rights[5];
    uintptr_t start, end, offset;
    if (!path || !strstr(line, " r-xp ") || sscanf(line, "%lx-%lx %4s %lx", &start, &end, rights, &offset) != 4)
      continue;
    if (census)
      append(census, path);
    else if (modules)
      arm_if_listed(modules, path, (uint8_t *)start, end - start, (off_t)offset);
  }
  if (mappings)
    fclose(mappings);
  errno = programs_errno;
}

void *dlopen(const char *name, int flags) {
  // The search for any other name depends on who calls, which a tail call leaves as it is.
  if (!name || !strchr(name, '/') || strchr(name, '$'))
    return NEXT(dlopen)(name, flags);
  void *library = NEXT(dlopen)(name, flags);
  if (library)
    look_at_mappings();
  return library;
}

// The rest keeps SIGTRAP ours. If it were blocked, a breakpoint would kill the program.

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (region_count == 0)
    return NEXT(sigaction)(number, action, old);
  struct sigaction wanted = action ? *action : programs_action;
  if (number != SIGTRAP) {
    sigdelset(&wanted.sa_mask, SIGTRAP);
    return NEXT(sigaction)(number, action ? &wanted : NULL, old);
  }
  if (old)
    *old = programs_action;
  programs_action = wanted;
  return 0;
}

sighandler_t signal(int number, sighandler_t handler) {
  if (region_count == 0 || number != SIGTRAP)
    return NEXT(signal)(number, handler);
  sighandler_t old = programs_action.sa_handler;
  programs_action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART};
  return old;
}

static const sigset_t *without_trap(const sigset_t *signals, sigset_t *copy) {
  if (region_count == 0 || !signals)
    return signals;
  *copy = *signals;
  sigdelset(copy, SIGTRAP);
  return copy;
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *old) {
  sigset_t copy;
  return NEXT(sigprocmask)(how, without_trap(signals, &copy), old);
}

int pthread_sigmask(int how, const sigset_t *signals, sigset_t *old) {
  sigset_t copy;
  return NEXT(pthread_sigmask)(how, without_trap(signals, &copy), old);
}

#endif
