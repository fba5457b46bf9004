/* The observing harness. Linked to an instrumented seed, it runs the seed once for each set of
   inputs in the file "inputs", and writes a trace of each run to standard output.
   Both are streams of 64-bit words; native/trace.rs writes the one and reads the other. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VISIT = 1, UNRECORDED, INPUT };
/* The numbers of question/value.rs's types, and one for a term that has no value. */
enum { BOOL, SCHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE, POINTER, NONE };
enum {
  TRACE_WORDS = 60000,
  STEPS = 400000,
  RECORDED_VISITS = 24,
  RECORDED_INPUTS = 16,
  MAX_TERMS = 16,
  HEAP_BLOCK_BIT = 32,
  MICROSECONDS_PER_RUN = 250000,
  HARNESS_MARK = 0x5e1ff02c, /* without which process/confine.rs allows no clone */
  NOT_FINISHED = 101
};

/* Shared with the parent, so that it outlives a run that crashes. */
static struct trace {
  uint64_t finished, most_visits, length, words[TRACE_WORDS];
} *trace;

static const uint64_t *run_inputs;
static uint32_t *visits, *reads;
static uint64_t steps, written, addresses[MAX_TERMS], address_count, pattern_byte, heap_byte;

extern char __executable_start[], __data_start[];
void *__asan_region_is_poisoned(void *, size_t);
int __sanitizer_get_ownership(const void *);

void __asan_on_error(void) { _exit(NOT_FINISHED); }

/* With a step budget the trace is the same on any machine; the timer is for loops in headers. */
static void record(uint64_t first, uint64_t second) {
  if (written + 2 > TRACE_WORDS)
    _exit(NOT_FINISHED);
  trace->words[written++] = first;
  trace->words[written++] = second;
}

void __sherlock_commit(void) { trace->length = written; }

int __sherlock_visit(unsigned site) {
  uint32_t count = ++visits[site];
  if (++steps > STEPS)
    _exit(NOT_FINISHED);
  if (count > trace->most_visits)
    trace->most_visits = count;
  if (count == RECORDED_VISITS + 1) {
    record((uint64_t)site << 8 | UNRECORDED, steps);
    __sherlock_commit();
  }
  if (count > RECORDED_VISITS && (count & (count - 1)))
    return 0;
  record((uint64_t)site << 8 | VISIT, steps);
  address_count = 0;
  return 1;
}

void __sherlock_none(int unused, ...) {
  (void)unused;
  record(NONE, 0);
}

static int is_filler(const void *value, size_t size) {
  const unsigned char *bytes = value;
  return (bytes[0] == pattern_byte || bytes[0] == heap_byte) && !memcmp(bytes, bytes + 1, size - 1);
}

#define RECORDER(name, type, tag)                                                                  \
  void __sherlock_##name(int unused, type value) {                                                 \
    (void)unused;                                                                                  \
    record(is_filler(&value, sizeof value) ? NONE : (tag), (uint64_t)value);                       \
  }
RECORDER(bool, _Bool, BOOL)
RECORDER(char, char, (char)-1 < 0 ? SCHAR : UCHAR)
RECORDER(schar, signed char, SCHAR)
RECORDER(uchar, unsigned char, UCHAR)
RECORDER(short, short, SHORT)
RECORDER(ushort, unsigned short, USHORT)
RECORDER(int, int, INT)
RECORDER(uint, unsigned, UINT)
RECORDER(long, long long, LONG)
RECORDER(ulong, unsigned long long, ULONG)

static void record_real(uint64_t tag, double value, const void *stored, size_t size) {
  uint64_t bits, ones = ~0ULL; /* clang fills floating-point variables with ones */
  memcpy(&bits, &value, sizeof bits);
  record(is_filler(stored, size) || !memcmp(stored, &ones, size) ? NONE : tag, bits);
}

void __sherlock_float(int unused, float value) {
  (void)unused;
  record_real(FLOAT, value, &value, sizeof value);
}

void __sherlock_double(int unused, double value) {
  (void)unused;
  record_real(DOUBLE, value, &value, sizeof value);
}

int __sherlock_readable(const void *pointer, unsigned long size, unsigned long alignment) {
  uintptr_t address = (uintptr_t)pointer;
  return address >= 1 << 16 && !((uint64_t)address >> 48) && address % alignment == 0 &&
         !__asan_region_is_poisoned((void *)pointer, size);
}

/* Addresses differ from run to run, so only which of one visit's pointers are equal is kept,
   and which are the start of a block on the heap. */
void __sherlock_pointer(const void *pointer) {
  const char *bytes = pointer;
  uint64_t index = 0;
  if (!pointer) {
    record(POINTER, 0);
  } else if (bytes >= __executable_start && bytes < __data_start) {
    record(POINTER, ~0ULL);
  } else if (address_count == MAX_TERMS || !__sherlock_readable(pointer, 1, 1)) {
    record(NONE, 0);
  } else {
    addresses[address_count] = (uintptr_t)pointer;
    while (addresses[index] != (uintptr_t)pointer)
      index++;
    address_count += index == address_count;
    record(POINTER, (index + 1) | (uint64_t)!!__sanitizer_get_ownership(pointer) << HEAP_BLOCK_BIT);
  }
}

/* A run's inputs start with the offset of each call's tape; a tape is its length and its values. */
long long __sherlock_integer_input(unsigned call) {
  const uint64_t *tape = run_inputs + run_inputs[call];
  uint32_t count = reads[call]++;
  if (count < RECORDED_INPUTS) {
    record((uint64_t)call << 8 | INPUT, steps);
    __sherlock_commit();
  }
  return (long long)tape[1 + count % tape[0]];
}

double __sherlock_real_input(unsigned call) {
  long long bits = __sherlock_integer_input(call);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

void __sherlock_stop(void) { _exit(NOT_FINISHED); }

__attribute__((destructor)) static void finish(void) {
  trace->finished = 1;
  _exit(0);
}

static void *allocate(size_t size, int sharing) {
  void *memory = mmap(0, size + 1, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    _exit(2);
  return memory;
}

static void give_up_the_harness_rights(void) {
#ifndef UNCONFINED
  struct sock_filter code[] = {
#if defined __x86_64__ || defined __i386__
      /* The same calls have other numbers in the processor's other mode. */
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, sizeof(long) == 8 ? AUDIT_ARCH_X86_64 : AUDIT_ARCH_I386, 0, 5),
#endif
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execve, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_setitimer, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)};
  struct sock_fprog filter = {sizeof code / sizeof *code, code};
  if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter))
    _exit(NOT_FINISHED);
#endif
}

static void become_the_seed(void) {
  struct itimerval timer = {{0, 0}, {0, MICROSECONDS_PER_RUN}};
  struct rlimit seconds = {1, 1}; /* for a seed that ignores the timer */
  setitimer(ITIMER_PROF, &timer, 0);
  setrlimit(RLIMIT_CPU, &seconds);
  give_up_the_harness_rights();
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
}

/* Raw system calls, because a seed may define a `write` or an `open` of its own. */
static void send_trace(void) {
  const char *bytes = (const char *)trace;
  long left = (long)(offsetof(struct trace, words) + trace->length * sizeof(uint64_t));
  while (left > 0) {
    long sent = syscall(SYS_write, STDOUT_FILENO, bytes, left);
    if (sent <= 0)
      _exit(2);
    bytes += sent;
    left -= sent;
  }
}

/* Each child returns from here into the seed's own main. */
__attribute__((constructor(101))) static void serve(void) {
  int file = (int)syscall(SYS_openat, AT_FDCWD, "inputs", O_RDONLY);
  long size = syscall(SYS_lseek, file, 0L, SEEK_END);
  const uint64_t *words = mmap(0, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0);
  if (words == MAP_FAILED)
    _exit(2);
  visits = allocate(*words++ * sizeof *visits, MAP_PRIVATE);
  reads = allocate(*words++ * sizeof *reads, MAP_PRIVATE);
  pattern_byte = *words++;
  heap_byte = *words++;
  trace = allocate(sizeof *trace, MAP_SHARED);
  for (uint64_t runs = *words++; runs > 0; runs--) {
    uint64_t length = *words++;
    run_inputs = words;
    words += length;
    trace->finished = trace->most_visits = trace->length = 0;
    long child = syscall(SYS_clone, (long)SIGCHLD, 0L, (long)HARNESS_MARK, 0L, 0L);
    if (child == 0) {
      become_the_seed();
      return;
    }
    if (child < 0 || syscall(SYS_wait4, child, NULL, 0, NULL) < 0 || trace->length > TRACE_WORDS)
      _exit(2);
    send_trace();
  }
  _exit(0);
}
