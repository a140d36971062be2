/* Children that are forked between calls, and during one. An alarm turns a hang into a failure. */
#define _GNU_SOURCE
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static lmsrec_engine *engine;

static void wait_for(pid_t child) {
  int status;
  assert(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

static void work(lmsrec_engine *own, const char *learner) {
  lmsrec_lists *lists;
  OK(enrol(own, learner, 0, 2));
  OK(lmsrec_engine_train(own, "{\"model\": \"ease\"}", NULL, &error));
  OK(lmsrec_engine_recommend_all(own, NULL, &lists, &error));
  lmsrec_lists_free(lists);
  assert(listed(own, learner) == 10);
}

static int fork_in_call(const lmsrec_progress *progress, void *forked) {
  if (progress->stage == LMSREC_STAGE_WAITING || *(pid_t *)forked >= 0) return 0;
  if ((*(pid_t *)forked = fork()) == 0) {
    alarm(120);
    lmsrec_engine *other;
    FAILS(lmsrec_engine_open("{\"home\": \"home\"}", &other, &error), FORKED, "forked");
    FAILS(enrol(engine, "never", 0, 1), FORKED, "forked");
    return 0;
  }
  wait_for(*(pid_t *)forked);
  return 0;
}

int main(void) {
  alarm(240);
  engine = open_home();
  fill(engine);
  work(engine, "parent");

  pid_t child = fork();
  if (child == 0) {
    alarm(120);
    work(engine, "inherited");
    lmsrec_engine *own = open_home();
    work(own, "own");
    lmsrec_engine_close(engine);
    lmsrec_engine_close(own);
    _exit(0);
  }
  wait_for(child);
  /* The last to close a cache removes its log, which the child must not have taken itself for. */
  assert(access("home/cache.sqlite-wal", F_OK) == 0);
  work(engine, "afterwards");

  /* Nor may the parent, while a child has the cache open. */
  int ready[2], closed[2];
  char byte = 0;
  assert(pipe(ready) == 0 && pipe(closed) == 0);
  if ((child = fork()) == 0) {
    alarm(120);
    OK(enrol(engine, "early", 0, 2));
    assert(write(ready[1], &byte, 1) == 1 && read(closed[0], &byte, 1) == 1);
    assert(access("home/cache.sqlite-wal", F_OK) == 0);
    OK(enrol(engine, "late", 0, 2));
    _exit(0);
  }
  assert(read(ready[0], &byte, 1) == 1);
  lmsrec_engine_close(engine);
  assert(write(closed[1], &byte, 1) == 1);
  wait_for(child);
  engine = open_home();
  assert(enrolments(engine) == 180 + 6 * 2);

  FILE *file = fopen("more.csv", "w");
  assert(file && fputs("learner,course\nfiled,c1\n", file) >= 0 && fclose(file) == 0);
  for (int imports = 0; imports < 2; imports++) {
    child = -1;
    OK(lmsrec_engine_set_progress(engine, fork_in_call, &child, &error));
    lmsrec_status status = imports ? lmsrec_engine_import(engine, "{\"paths\": [\"more.csv\"]}", NULL, &error)
                                   : lmsrec_engine_train(engine, "{\"model\": \"ease\"}", NULL, &error);
    if (child == 0) {
      FAILS(status, FORKED, "forked");
      lmsrec_engine_close(engine);
      _exit(0);
    }
    assert(child > 0);
    OK(status);
  }
  assert(enrolments(engine) == 180 + 6 * 2 + 1);
  lmsrec_engine_close(engine);
}
