/* Preloaded into a program, it counts the changes to files under a folder named `home`.
 *
 *   FAULT=kill|full|fail, FAULT_AT=N   at the Nth: dies halfway through it, fails it and all later
 *                                      ones with ENOSPC, or fails it alone with EIO
 *   FAULT=count                        prints their number at each one
 *   FAULT=power                        aborts if anything is written to standard output while the
 *                                      cache's log has bytes that a power cut would lose
 *   FAULT=nfs                          every file system is NFS
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

static int unflushed;

static int is(const char *fault) { return !strcmp(getenv("FAULT"), fault); }

static const char *path_of(int descriptor) {
  static __thread char path[4096];
  char link[64];
  sprintf(link, "/proc/self/fd/%d", descriptor);
  ssize_t length = readlink(link, path, sizeof path - 1);
  path[length < 0 ? 0 : length] = 0;
  return path;
}

/* Whether this change is to be hit. */
static int hit(const char *path) {
  static int changes;
  if (!strstr(path, "/home")) return 0;
  int number = __atomic_add_fetch(&changes, 1, __ATOMIC_SEQ_CST), at = getenv("FAULT_AT") ? atoi(getenv("FAULT_AT")) : 0;
  if (is("count")) fprintf(stderr, "change %d\n", number);
  errno = is("full") ? ENOSPC : EIO;
  return at > 0 && (is("full") ? number >= at : number == at);
}

static int fail(void) {
  if (is("kill")) raise(SIGKILL);
  return -1;
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t count, off64_t offset) {
  unflushed |= !!strstr(path_of(descriptor), "-wal");
  if (!hit(path_of(descriptor))) return REAL(pwrite64)(descriptor, bytes, count, offset);
  if (is("kill")) REAL(pwrite64)(descriptor, bytes, count / 2, offset);
  return fail();
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  if (descriptor == STDOUT_FILENO && unflushed && is("power")) abort();
  if (descriptor <= STDERR_FILENO || !hit(path_of(descriptor))) return REAL(write)(descriptor, bytes, count);
  if (is("kill")) REAL(write)(descriptor, bytes, count / 2);
  return fail();
}

int fsync(int descriptor) {
  unflushed &= !strstr(path_of(descriptor), "-wal");
  /* No test here survives the machine, so nothing need really be flushed. */
  return hit(path_of(descriptor)) ? fail() : 0;
}

int fdatasync(int descriptor) { return fsync(descriptor); }

int rename(const char *from, const char *to) { return hit(to) ? fail() : REAL(rename)(from, to); }

int unlink(const char *path) { return hit(path) ? fail() : REAL(unlink)(path); }

int statfs64(const char *path, struct statfs64 *system) {
  int result = REAL(statfs64)(path, system);
  if (is("nfs")) system->f_type = 0x6969;
  return result;
}
