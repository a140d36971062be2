/* Calls every export in a random order with good and bad arguments: argv[1] calls from the seed
 * argv[2]. None may crash, leak or report a fault of the library's own. Callbacks call back in. */
#define _GNU_SOURCE
#include <math.h>

#include "check.h"

#define COUNT(array) (sizeof array / sizeof *array)
#define ANY(array) array[(size_t)rand() % COUNT(array)]
#define RARELY(bad, good) (rand() % 8 ? (good) : (bad))

static lmsrec_engine *engine;
static char long_id[2000];
static const char *ids[] = {"l1", "l2", "l3", "c1", "c2", "c3", "\xe8\xaf\xbe", "=1"};
static const char *bad_ids[] = {NULL, "", "\xff\xfe", "a\nb", long_id};
static const size_t bad_counts[] = {0, 10000001, (size_t)-1}, bad_sizes[] = {0, 7, 4104, (size_t)-8};
static const double numbers[] = {0, 0.5, 1, -1, 1e308, NAN, INFINITY};
static const int64_t times[] = {0, 1700000000000, -1, INT64_MAX, INT64_MIN, 253402207200000};
static const char *bad_json[] = {NULL, "", "{", "[]", "null", "{\"x\": 1}", "\xff", "{\"task\": 7}", "{\"path\": \"home/cache.sqlite\"}"};

typedef lmsrec_status (*job)(const lmsrec_engine *, const char *, lmsrec_text **, lmsrec_error **);
static const struct {
  job call;
  const char *options[4];
} jobs[] = {
    {lmsrec_engine_import, {"{\"paths\": [\"rows.csv\"]}", "{\"paths\": [\"backup\"]}", "{\"paths\": [\"home/cache.sqlite\"]}", "{\"paths\": [\"rows.csv\"], \"dry_run\": true}"}},
    {lmsrec_engine_train, {"{}", "{\"task\": \"concept\"}", "{\"budget\": -1}", "{\"model\": \"ease\", \"seed\": 18446744073709551615}"}},
    {lmsrec_engine_evaluate, {"{\"models\": [\"markov\"]}", "{\"k\": [0]}", "{\"task\": \"concept\", \"models\": [\"ease\"]}", "{\"learners\": 0}"}},
    {lmsrec_engine_tune, {"{\"trials\": 1}", "{\"trials\": 0}", "{\"budget\": 1e999}", "{\"trials\": -1}"}},
    {lmsrec_engine_models, {"{\"action\": \"rollback\"}", "{\"action\": \"export\", \"path\": \"model\"}", "{\"action\": \"import\", \"path\": \"model\"}", "{\"action\": \"prune\", \"keep\": 0}"}},
    {lmsrec_engine_stale, {"{}", "{\"change\": -9223372036854775808}", "{\"change\": 1, \"time\": 9223372036854775807}", "{\"change\": 5}"}},
    {lmsrec_engine_erase, {"{\"learners\": [\"l1\"]}", "{\"everyone\": true, \"before\": -9223372036854775808}", "{\"teachers\": [\"c1\"]}", "{\"learners\": [\"l2\"], \"course\": \"c1\"}"}},
    {lmsrec_engine_export_learner, {"{\"learner\": \"l1\"}", "{\"learner\": \"l2\"}", "{\"learner\": \"\"}", "{}"}},
    {lmsrec_engine_backup, {"{\"path\": \"backup\"}", "{\"path\": \"backup\"}", "{\"path\": \"\"}", "{\"path\": \"home\"}"}},
    {lmsrec_engine_restore, {"{\"path\": \"backup\"}", "{\"path\": \"model\"}", "{\"path\": \"\"}", "{\"path\": \"home\"}"}},
    {lmsrec_engine_report, {"{\"output\": \"page\"}", "{\"output\": \"page\", \"course\": \"c1\"}", "{\"output\": \"\"}", "{\"output\": \"page\", \"course\": \"\"}"}},
};

static void call_anything(void);

static int on_progress(const lmsrec_progress *progress, void *depth) {
  if (progress->size > 0 && !*(int *)depth && rand() % 4 == 0) {
    ++*(int *)depth;
    call_anything();
    --*(int *)depth;
  }
  return rand() % 30 == 0;
}

static void on_log(lmsrec_log_level level, const char *message, void *depth) {
  assert(level > 0 && *message);
  on_progress(&(lmsrec_progress){.size = 1}, depth);
}

static const char *id(void) { return rand() % 24 ? ANY(ids) : ANY(bad_ids); }

static lmsrec_record any_record(void) {
  lmsrec_record own = {.kind = RARELY((uint32_t)rand() % 14, 1 + (uint32_t)rand() % 2), .learner = id(), .course = id()};
  if (own.kind != LMSREC_KIND_ENROLMENTS) own.concept_id = id();
  if (rand() % 2) own.known |= LMSREC_KNOWN_TIME, own.time = ANY(times);
  if (rand() % 4 == 0) own.known |= LMSREC_KNOWN_SCORE, own.score = ANY(numbers);
  if (rand() % 4 == 0) own.known |= LMSREC_KNOWN_SECONDS, own.seconds = ANY(numbers);
  if (rand() % 8 == 0) own.id = id(), own.retract = (uint64_t)rand() % 2, own.action = (uint32_t)rand() % 6;
  return own;
}

static lmsrec_status any_lists(const lmsrec_engine *own, const lmsrec_record *records) {
  const char *some[] = {id(), id()};
  lmsrec_request request = {.size = RARELY(ANY(bad_sizes), sizeof request), .task = (uint32_t)rand() % RARELY(9, 3),
                            .top = RARELY((uint32_t)-1, (uint32_t)rand() % 20), .flags = (uint32_t)rand() % RARELY(99, 4),
                            .variety = RARELY(ANY(numbers), 0), .deny = some, .deny_count = RARELY(ANY(bad_counts), 1)};
  if (rand() % 3 == 0) request.kind = (uint32_t)rand() % 6, request.target = request.kind > 2 ? id() : NULL;
  lmsrec_learner learner = {.id = id(), .history = records, .history_count = RARELY(ANY(bad_counts), 2),
                            .history_stride = RARELY(ANY(bad_sizes), sizeof *records)};
  lmsrec_lists *lists = NULL, **out = RARELY(NULL, &lists);
  lmsrec_status status;
  switch (rand() % 4) {
    case 0: status = lmsrec_engine_recommend(own, id(), &request, out, &error); break;
    case 1: status = lmsrec_engine_recommend_many(own, RARELY(NULL, some), RARELY(ANY(bad_counts), 2), &request, out, &error); break;
    case 2: status = lmsrec_engine_recommend_each(own, RARELY(NULL, &learner), RARELY(ANY(bad_counts), 1), RARELY(ANY(bad_sizes), sizeof learner), &request, out, &error); break;
    default: status = lmsrec_engine_recommend_all(own, RARELY(NULL, &request), out, &error);
  }
  assert((lists != NULL) == (status == LMSREC_STATUS_OK));
  lmsrec_list list = {.size = RARELY(ANY(bad_sizes), sizeof list)};
  if (!status) status = lmsrec_lists_get(RARELY(NULL, lists), RARELY(lmsrec_lists_count(lists), 0), RARELY(NULL, &list), &error);
  lmsrec_lists_free(lists);
  return status;
}

static void call_anything(void) {
  static int depth;
  const lmsrec_engine *own = rand() % 30 ? engine : NULL;
  lmsrec_record records[] = {any_record(), any_record()};
  lmsrec_batch batch = {RARELY(ANY(bad_sizes), sizeof batch), RARELY(NULL, records), RARELY(ANY(bad_counts), 2),
                        RARELY(ANY(bad_sizes), sizeof *records), RARELY(id(), NULL), RARELY(id(), NULL)};
  lmsrec_written written = {.size = RARELY(ANY(bad_sizes), sizeof written)};
  lmsrec_text *text = NULL, **out = RARELY(NULL, &text);
  lmsrec_engine *other = NULL;
  lmsrec_status status;
  size_t pick = (size_t)rand() % 60;
  switch (pick) {
    case 11: status = lmsrec_engine_status(own, out, &error); break;
    case 12: status = lmsrec_engine_load_model(own, RARELY(id(), "model"), &error); break;
    case 13: status = lmsrec_engine_set_progress(own, RARELY(NULL, on_progress), &depth, &error); break;
    case 14: status = lmsrec_engine_set_log(own, RARELY(NULL, on_log), &depth, &error); break;
    case 15: status = lmsrec_engine_cancel(own, &error); break;
    case 16: status = lmsrec_engine_open(rand() % 2 ? ANY(bad_json) : "{\"home\": \"home\"}", RARELY(NULL, &other), &error); break;
    case 17: status = lmsrec_process_limit(rand() % 2 ? ANY(bad_json) : "{\"threads\": 2, \"trainings\": 1}", &error); break;
    case 18: status = rand() % 2 ? lmsrec_gpu_release(&error) : lmsrec_build_info(out, &error); break;
    case 19: status = lmsrec_doctor(rand() % 2 ? ANY(bad_json) : "{\"home\": \"home\"}", out, &error); break;
    default:
      if (pick < COUNT(jobs)) status = jobs[pick].call(own, RARELY(ANY(bad_json), ANY(jobs[pick].options)), out, &error);
      else if (pick % 2) status = lmsrec_engine_record(own, RARELY(NULL, &batch), &written, &error);
      else status = any_lists(own, records);
  }
  if (status == LMSREC_STATUS_INTERNAL) fprintf(stderr, "call %zu: %s\n", pick, lmsrec_error_message(error));
  assert(status != LMSREC_STATUS_INTERNAL && status == lmsrec_error_status(error) && !(status && (text || other)));
  assert(!status == !*lmsrec_error_message(error) && !text == !*lmsrec_text_get(text));
  lmsrec_error_free(error);
  error = NULL;
  lmsrec_text_free(text);
  lmsrec_engine_close(other);
}

int main(int argc, char **argv) {
  assert(argc == 3);
  srand((unsigned)atoi(argv[2]));
  memset(long_id, 'x', sizeof long_id - 1);
  FILE *file = fopen("rows.csv", "w");
  assert(file && fputs("learner,concept,course\nl1,c1,c1\nl1,c2,c1\nl2,c1,c1\n", file) >= 0 && fclose(file) == 0);
  fill(engine = open_home());
  for (int calls = atoi(argv[1]); calls > 0; calls--) call_anything();
  lmsrec_engine_close(engine);
}
