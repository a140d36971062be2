/* Times single lists through the C interface. latency.py builds and runs it.
 *
 *     latency OPTIONS_JSON course|concept LEARNERS_FILE [HEAVY_LEARNER ALLOW_FILE]
 *     latency OPTIONS_JSON HISTORIES_FILE
 *
 * A line of a file is one id, or a guest's courses with spaces between them.
 * Prints each case's median and 99th percentile in milliseconds. */
#define _POSIX_C_SOURCE 200809L
#include <lmsrec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST = 10000, RUNS = 3000 };

static const char *options;
static lmsrec_error *error;
/* If there are any, they stand in for the learners. */
static lmsrec_learner *guests;

static void check(lmsrec_status status) {
  if (status == LMSREC_STATUS_OK) return;
  fprintf(stderr, "%s\n", lmsrec_error_message(error));
  exit(EXIT_FAILURE);
}

static size_t read_ids(const char *path, const char **ids) {
  char line[2048];
  size_t count = 0;
  FILE *file = fopen(path, "r");
  while (file && count < MOST && fgets(line, sizeof line, file)) ids[count++] = strndup(line, strcspn(line, "\n"));
  if (count == 0) exit(EXIT_FAILURE);
  fclose(file);
  return count;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int earlier(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Without an engine, each run opens and closes its own. */
static void measure(const char *name, lmsrec_engine *shared, const char **learners, size_t count,
                    const lmsrec_request *request) {
  static double times[RUNS];
  size_t runs = shared ? RUNS : RUNS / 100;
  for (size_t run = 0; run < runs; run++) {
    lmsrec_engine *engine = shared;
    lmsrec_lists *lists;
    lmsrec_list list = {.size = sizeof list};
    double start = now();
    if (!shared) check(lmsrec_engine_open(options, &engine, &error));
    check(guests ? lmsrec_engine_recommend_each(engine, &guests[run % count], 1, sizeof *guests, request, &lists, &error)
                 : lmsrec_engine_recommend(engine, learners[run % count], request, &lists, &error));
    check(lmsrec_lists_get(lists, 0, &list, &error));
    if (list.item_count != 10 || !*list.items->reason_text) exit(EXIT_FAILURE);
    lmsrec_lists_free(lists);
    times[run] = now() - start;
    if (!shared) lmsrec_engine_close(engine);
  }
  qsort(times, runs, sizeof *times, earlier);
  printf("%s: median %.3f ms, p99 %.3f ms\n", name, times[runs / 2], times[runs * 99 / 100]);
}

static lmsrec_learner guest_of(const char *line) {
  lmsrec_record *history = calloc(strlen(line), sizeof *history);
  size_t count = 0;
  for (char *course = strtok(strdup(line), " "); course; course = strtok(NULL, " "))
    history[count++] = (lmsrec_record){.kind = LMSREC_KIND_ENROLMENTS, .course = course};
  return (lmsrec_learner){.history = history, .history_count = count, .history_stride = sizeof *history};
}

int main(int argc, const char **argv) {
  static const char *learners[MOST], *allow[MOST];
  if (argc != 3 && argc != 4 && argc != 6) return EXIT_FAILURE;
  options = argv[1];
  size_t count = read_ids(argv[argc == 3 ? 2 : 3], learners);
  lmsrec_request request = {.size = sizeof request, .task = strcmp(argv[2], "concept") ? LMSREC_TASK_COURSE : LMSREC_TASK_CONCEPT};
  if (argc == 3) guests = calloc(count, sizeof *guests);
  else measure("Opening and a first list", NULL, learners, count, &request);
  for (size_t i = 0; guests && i < count; i++) guests[i] = guest_of(learners[i]);
  lmsrec_engine *engine;
  check(lmsrec_engine_open(options, &engine, &error));
  measure("One list", engine, learners, count, &request);
  if (argc == 6) {
    measure("With 5,000 events", engine, argv + 4, 1, &request);
    request.allow = allow;
    request.allow_count = read_ids(argv[5], allow);
    measure("With an allow list of 5,000 ids", engine, learners, count, &request);
  }
  lmsrec_engine_close(engine);
  return EXIT_SUCCESS;
}
