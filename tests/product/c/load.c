/* 16 processes of 4 threads record and recommend for argv[1] seconds, while one trains and swaps
 * models. Any failure of a call, BUSY included, ends the test. Prints the batches and the largest log. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

enum { PROCESSES = 16, THREADS = 4 };
static lmsrec_engine *engine;
static time_t end;
static long *batches;

static void *learn(void *count) {
  do {
    char learner[48];
    sprintf(learner, "t%ld-%ld", (long)((long *)count - batches), *(long *)count);
    OK(enrol(engine, learner, (int)(*(long *)count % 12), 4));
    ++*(long *)count;
    /* Of the 12 courses, so it has seen its own batch. */
    for (int i = 0; i < 4; i++) assert(listed(engine, learner) == 8);
  } while (time(NULL) < end);
  return NULL;
}

int main(int argc, char **argv) {
  assert(argc == 2);
  batches = mmap(NULL, sizeof(long) * PROCESSES * THREADS, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  fill(engine = open_home());
  end = time(NULL) + atoi(argv[1]);
  for (int process = 0; process <= PROCESSES; process++) {
    if (fork() != 0) continue;
    pthread_t threads[THREADS];
    engine = open_home();
    if (process == PROCESSES) {
      do {
        OK(lmsrec_engine_train(engine, "{\"model\": \"ease\"}", NULL, &error));
        OK(lmsrec_engine_models(engine, "{\"action\": \"rollback\"}", NULL, &error));
      } while (time(NULL) < end);
      _exit(0);
    }
    for (int i = 0; i < THREADS; i++) assert(!pthread_create(&threads[i], NULL, learn, &batches[process * THREADS + i]));
    for (int i = 0; i < THREADS; i++) assert(!pthread_join(threads[i], NULL));
    _exit(0);
  }
  long largest = 0, all = 0;
  for (int running = PROCESSES + 1, status; running > 0; usleep(10000)) {
    struct stat log;
    if (!stat("home/cache.sqlite-wal", &log) && log.st_size > largest) largest = log.st_size;
    if (waitpid(-1, &status, WNOHANG) > 0) assert(running-- && WIFEXITED(status) && WEXITSTATUS(status) == 0);
  }
  for (int i = 0; i < PROCESSES * THREADS; i++) all += batches[i];
  assert(enrolments(engine) == 180 + 4 * all);
  printf("%ld %ld\n", all, largest);
  lmsrec_engine_close(engine);
}
