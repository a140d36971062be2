/* What the C test programs share. Each runs in an empty folder; c_interface.rs builds them. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lmsrec.h"

static __thread lmsrec_error *error;

static inline void expect(int line, lmsrec_status status, lmsrec_status wanted, const char *words) {
  if (status != wanted || lmsrec_error_status(error) != wanted ||
      !strstr(lmsrec_error_message(error), words)) {
    fprintf(stderr, "line %d: status %u: %s\n", line, (unsigned)status, lmsrec_error_message(error));
    exit(EXIT_FAILURE);
  }
  lmsrec_error_free(error);
  error = NULL;
}
#define FAILS(call, status, words) expect(__LINE__, call, LMSREC_STATUS_##status, words)
#define OK(call) FAILS(call, OK, "")

static inline lmsrec_engine *open_home(void) {
  lmsrec_engine *engine;
  OK(lmsrec_engine_open("{\"home\": \"home\", \"device\": \"cpu\", \"threads\": 3}", &engine, &error));
  return engine;
}

static inline lmsrec_status record(lmsrec_engine *engine, const void *records, size_t count, size_t stride) {
  lmsrec_batch batch = {sizeof batch, records, count, stride, NULL, NULL};
  return lmsrec_engine_record(engine, &batch, NULL, &error);
}

/* Enrols a learner in `count` of the courses c0 to c11, as one batch. */
static inline lmsrec_status enrol(lmsrec_engine *engine, const char *learner, int first, int count) {
  static const char *courses[] = {"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9", "c10", "c11"};
  lmsrec_record all[12];
  for (int i = 0; i < count; i++)
    all[i] = (lmsrec_record){.kind = LMSREC_KIND_ENROLMENTS, .learner = learner, .course = courses[(first + i) % 12]};
  return record(engine, all, (size_t)count, sizeof *all);
}

/* The length of a learner's list. */
static inline size_t listed(lmsrec_engine *engine, const char *learner) {
  lmsrec_lists *lists;
  lmsrec_list list = {.size = sizeof list};
  OK(lmsrec_engine_recommend(engine, learner, NULL, &lists, &error));
  OK(lmsrec_lists_get(lists, 0, &list, &error));
  lmsrec_lists_free(lists);
  return list.item_count;
}

static inline long enrolments(lmsrec_engine *engine) {
  lmsrec_text *status;
  OK(lmsrec_engine_status(engine, &status, &error));
  long count = atol(strstr(lmsrec_text_get(status), "\"enrolments\":") + strlen("\"enrolments\":"));
  lmsrec_text_free(status);
  return count;
}

/* 60 learners with 3 courses each, and a model. */
static inline void fill(lmsrec_engine *engine) {
  for (int i = 0; i < 60; i++) {
    char learner[16];
    sprintf(learner, "l%d", i);
    OK(enrol(engine, learner, i, 3));
  }
  OK(lmsrec_engine_train(engine, "{\"model\": \"markov\"}", NULL, &error));
}
