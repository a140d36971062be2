/* The C interface as a host meets it. */
#include <dirent.h>
#include <math.h>

#include "check.h"

static int threads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void bad_arguments(lmsrec_engine *engine) {
  lmsrec_engine *other = NULL;
  lmsrec_lists *lists = NULL;
  FAILS(lmsrec_engine_open(NULL, &other, &error), INVALID_ARGUMENT, "home");
  FAILS(lmsrec_engine_open("{\"home\": \"h\", \"hoem\": 1}", &other, &error), INVALID_ARGUMENT, "hoem");
  FAILS(lmsrec_engine_open("{\"home\": \"\xff\"}", &other, &error), INVALID_ARGUMENT, "UTF-8");
  FAILS(lmsrec_engine_open("{\"home\": \"/dev/null/h\"}", &other, &error), IO, "/dev/null/h");
  FAILS(lmsrec_engine_open("{\"home\": \"h\"}", NULL, &error), INVALID_ARGUMENT, "`engine` is NULL");
  assert(lmsrec_engine_open("{", &other, NULL) == LMSREC_STATUS_INVALID_ARGUMENT);
  FAILS(lmsrec_engine_train(NULL, NULL, NULL, &error), INVALID_ARGUMENT, "`engine` is NULL");
  FAILS(lmsrec_engine_train(engine, NULL, NULL, &error), NOT_ENOUGH_DATA, "enrolment");
  FAILS(lmsrec_engine_import(engine, "{\"paths\": [\"no.csv\"]}", NULL, &error), IO, "no.csv");
  FAILS(lmsrec_engine_load_model(engine, "/dev/null", &error), INVALID_MODEL, "/dev/null");
  FAILS(lmsrec_engine_models(engine, "{\"action\": \"rollback\"}", NULL, &error), NO_MODEL, "train");
  FAILS(lmsrec_engine_models(engine, "{\"action\": \"list\", \"tsak\": 1}", NULL, &error), INVALID_ARGUMENT, "tsak");
  FAILS(lmsrec_engine_stale(engine, NULL, NULL, &error), INVALID_ARGUMENT, "`stale` is NULL");
  FAILS(lmsrec_engine_recommend(engine, NULL, NULL, &lists, &error), INVALID_ARGUMENT, "learner");
  FAILS(lmsrec_engine_recommend_many(engine, NULL, (size_t)-1, NULL, &lists, &error), INVALID_ARGUMENT, "limit");
  FAILS(lmsrec_engine_recommend_all(engine, &(lmsrec_request){0}, &lists, &error), INVALID_ARGUMENT, "sizeof");
  assert(other == NULL && lists == NULL);
  lmsrec_engine_close(NULL);
  lmsrec_lists_free(NULL);
  lmsrec_text_free(NULL);
}

static void records(lmsrec_engine *engine) {
  struct {
    lmsrec_record known;
    uint64_t newer;
  } grown = {{.kind = LMSREC_KIND_ASSESSMENTS, .learner = "a", .course = "c0", .score = 0.5}, 0};
  lmsrec_record *one = &grown.known;
  FAILS(record(engine, one, 1, sizeof *one), INVALID_RECORD, "LMSREC_KNOWN_SCORE");
  one->known = LMSREC_KNOWN_SCORE;
  OK(record(engine, &grown, 1, sizeof grown));
  grown.newer = 1;
  FAILS(record(engine, &grown, 1, sizeof grown), INVALID_ARGUMENT, "this version");
  FAILS(record(engine, one, 1, 0), INVALID_ARGUMENT, "record_stride");
  FAILS(record(engine, NULL, 1, sizeof *one), INVALID_ARGUMENT, "`records` is NULL");
  one->level = 99;
  FAILS(record(engine, one, 1, sizeof *one), INVALID_RECORD, "record 0: `level` is 99");
  /* An older, shorter struct ends before that field. */
  OK(record(engine, one, 1, offsetof(lmsrec_record, pauses)));
  one->level = 0;
  one->score = NAN;
  FAILS(record(engine, one, 1, sizeof *one), INVALID_RECORD, "score");

  static const char *names[] = {"c0", "c1", "\xe8\xaf\xbe\xe7\xa8\x8b", "c3", "c4", "c5"};
  lmsrec_record all[13] = {{.kind = LMSREC_KIND_COURSES, .course = names[2], .title = "Caf\xc3\xa9"}};
  for (int i = 0; i < 12; i++)
    all[i + 1] = (lmsrec_record){.kind = LMSREC_KIND_ENROLMENTS, .known = LMSREC_KNOWN_TIME, .time = i,
                                 .learner = names[i / 2], .course = names[(i / 2 + i % 2) % 6]};
  lmsrec_batch batch = {sizeof batch, all, 13, sizeof all[0], "log", "42"};
  lmsrec_written written = {.size = sizeof written};
  OK(lmsrec_engine_record(engine, &batch, &written, &error));
  assert(written.events == 12 && written.catalogue_rows == 1 && written.change == 2);
  written = (lmsrec_written){.size = offsetof(lmsrec_written, retracted), .change = 77};
  OK(lmsrec_engine_record(engine, &batch, &written, &error));
  assert(written.events == 0 && written.duplicates == 12 && written.change == 77);

  lmsrec_text *status;
  OK(lmsrec_engine_status(engine, &status, &error));
  assert(strstr(lmsrec_text_get(status), "\"cursors\":{\"log\":\"42\"}"));
  lmsrec_text_free(status);
}

static int stop(const lmsrec_progress *progress, void *calls) {
  *(int *)calls += progress->stage == LMSREC_STAGE_TRAINING;
  return progress->stage == LMSREC_STAGE_TRAINING;
}

static int close_engine(const lmsrec_progress *progress, void *engine) {
  if (progress->stage == LMSREC_STAGE_TRAINING) lmsrec_engine_close(engine);
  return 0;
}

static void training(lmsrec_engine *engine) {
  const char *network = "{\"model\": \"hhaocr\"}";
  int calls = 0;
  OK(lmsrec_engine_set_progress(engine, stop, &calls, &error));
  FAILS(lmsrec_engine_train(engine, network, NULL, &error), CANCELLED, "cancelled");
  assert(calls == 1);
  OK(lmsrec_engine_set_progress(engine, NULL, NULL, &error));
  OK(lmsrec_engine_cancel(engine, &error));
  OK(lmsrec_engine_train(engine, "{\"seed\": 1}", NULL, &error));
  OK(lmsrec_engine_set_progress(engine, close_engine, engine, &error));
  FAILS(lmsrec_engine_train(engine, network, NULL, &error), CANCELLED, "cancelled");
}

static void evaluation(lmsrec_engine *engine) {
  lmsrec_text *text;
  FAILS(lmsrec_engine_evaluate(engine, NULL, NULL, &error), INVALID_ARGUMENT, "`report` is NULL");
  FAILS(lmsrec_engine_evaluate(engine, "{\"k\": [0]}", &text, &error), INVALID_ARGUMENT, "`k` must be");
  OK(lmsrec_engine_evaluate(engine, "{\"models\": [\"markov\"], \"k\": [3]}", &text, &error));
  assert(strstr(lmsrec_text_get(text), "\"ndcg@3\""));
  lmsrec_text_free(text);
  FAILS(lmsrec_engine_tune(engine, "{\"budget\": -1}", NULL, &error), INVALID_ARGUMENT, "`budget`");
  OK(lmsrec_engine_tune(engine, "{\"trials\": 2}", &text, &error));
  assert(strstr(lmsrec_text_get(text), "\"trials\""));
  lmsrec_text_free(text);
  lmsrec_engine_close(engine);
}

static void lists(lmsrec_engine *engine) {
  const char *learners[] = {"c0", "nobody"};
  lmsrec_lists *many, *one;
  lmsrec_list list = {.size = sizeof list}, alone = list;
  OK(lmsrec_engine_recommend_many(engine, learners, 2, NULL, &many, &error));
  OK(lmsrec_engine_recommend(engine, "c0", &(lmsrec_request){sizeof(lmsrec_request), .top = 1}, &one, &error));
  lmsrec_engine_close(engine);
  assert(lmsrec_lists_count(many) == 2);
  OK(lmsrec_lists_get(many, 1, &list, &error));
  assert(strcmp(list.learner, "nobody") == 0 && list.item_count == 6);
  OK(lmsrec_lists_get(many, 0, &list, &error));
  assert(list.item_count == 4 && list.device == LMSREC_DEVICE_CPU && list.model_version == 1);
  int titled = 0;
  for (size_t i = 0; i < list.item_count; i++)
    titled += strcmp(list.items[i].id, "\xe8\xaf\xbe\xe7\xa8\x8b") == 0 && strcmp(list.items[i].title, "Caf\xc3\xa9") == 0;
  assert(titled == 1);
  OK(lmsrec_lists_get(one, 0, &alone, &error));
  assert(alone.item_count == 1 && alone.items->score == list.items->score);
  FAILS(lmsrec_lists_get(many, 2, &list, &error), INVALID_ARGUMENT, "index");
  lmsrec_lists_free(many);
  lmsrec_lists_free(one);
}

/* A program built when these structs ended earlier. What lies past their size is not touched. */
static void older_structs(lmsrec_engine *engine) {
  lmsrec_request request;
  lmsrec_list list;
  lmsrec_lists *lists;
  memset(&request, 0xff, sizeof request);
  memset(&request, 0, offsetof(lmsrec_request, as_of));
  request.size = offsetof(lmsrec_request, as_of);
  request.top = 2;
  lmsrec_learner learner;
  memset(&learner, 0xff, sizeof learner);
  learner.id = "c0";
  OK(lmsrec_engine_recommend_each(engine, &learner, 1, offsetof(lmsrec_learner, group), &request, &lists, &error));
  list.size = offsetof(lmsrec_list, basis);
  list.basis = 77;
  OK(lmsrec_lists_get(lists, 0, &list, &error));
  assert(list.item_count == 2 && list.basis == 77);
  lmsrec_lists_free(lists);
  lmsrec_engine_close(engine);
}

static void guests(lmsrec_engine *engine) {
  lmsrec_text *text;
  OK(lmsrec_engine_stale(engine, NULL, &text, &error));
  assert(strstr(lmsrec_text_get(text), "\"all\":true"));
  lmsrec_text_free(text);
  OK(lmsrec_engine_models(engine, "{\"action\": \"export\", \"path\": \"exported\"}", NULL, &error));
  lmsrec_engine_close(engine);
  OK(lmsrec_engine_open("{\"model_files\": [\"exported\"]}", &engine, &error));

  const char *ids[] = {"c0", "c1"};
  lmsrec_record event = {.kind = LMSREC_KIND_ENROLMENTS, .course = "c0"};
  lmsrec_learner all[] = {
      {.id = "a", .history = &event, .history_count = 1, .history_stride = sizeof event, .allow = ids, .allow_count = 2},
      {.known = LMSREC_KNOWN_ALLOW},
      {.deny = ids, .deny_count = 2},
  };
  const size_t counts[] = {1, 0, 4};
  lmsrec_lists *lists;
  lmsrec_list list = {.size = sizeof list};
  OK(lmsrec_engine_recommend_each(engine, all, 3, sizeof all[0], NULL, &lists, &error));
  for (size_t i = 0; i < 3; i++) {
    OK(lmsrec_lists_get(lists, i, &list, &error));
    assert(list.item_count == counts[i] && list.basis == LMSREC_BASIS_MODEL);
  }
  assert(list.items->reason == LMSREC_REASON_AVAILABLE && !*list.items->reason_item);
  assert(strcmp(list.items->reason_text, "Available to you") == 0);
  lmsrec_lists_free(lists);
  FAILS(lmsrec_engine_recommend_each(engine, all, 3, 0, NULL, &lists, &error), INVALID_ARGUMENT, "learner_stride");
  lmsrec_request request = {sizeof request, .flags = 64};
  FAILS(lmsrec_engine_recommend_each(engine, all, 1, sizeof all[0], &request, &lists, &error), INVALID_ARGUMENT, "flags");
  event.course = NULL;
  FAILS(lmsrec_engine_recommend_each(engine, all, 1, sizeof all[0], NULL, &lists, &error), INVALID_RECORD, "learner 0");
  lmsrec_engine_close(engine);
}

static void concepts(lmsrec_engine *engine) {
  lmsrec_record all[] = {
      {.kind = LMSREC_KIND_CONCEPTS, .concept_id = "k1", .course = "c0"},
      {.kind = LMSREC_KIND_CONCEPTS, .concept_id = "k2", .course = "c1"},
      {.kind = LMSREC_KIND_RESOURCES, .resource = "quiz", .concept_id = "k2"},
      {.kind = LMSREC_KIND_RESOURCES, .resource = "video", .concept_id = "k2"},
      {.kind = LMSREC_KIND_ACTIVITY, .learner = "a", .resource = "video"},
  };
  OK(record(engine, all, 5, sizeof all[0]));
  OK(lmsrec_engine_train(engine, "{\"task\": \"concept\"}", NULL, &error));
  const char *courses[] = {"c1", NULL};
  lmsrec_request request = {sizeof request, .task = LMSREC_TASK_CONCEPT, .courses = courses, .course_count = 2};
  lmsrec_lists *lists;
  lmsrec_list list = {.size = sizeof list};
  FAILS(lmsrec_engine_recommend(engine, "b", &request, &lists, &error), INVALID_ARGUMENT, "`courses` is NULL");
  request.course_count = 1;
  OK(lmsrec_engine_recommend(engine, "b", &request, &lists, &error));
  OK(lmsrec_lists_get(lists, 0, &list, &error));
  assert(list.item_count == 1 && strcmp(list.items->id, "k2") == 0 && strcmp(list.items->course, "c1") == 0);
  assert(list.items->resource_count == 2 && strcmp(list.items->resources[1], "video") == 0);
  lmsrec_lists_free(lists);
  lmsrec_engine_close(engine);
}

int main(void) {
  lmsrec_text *info;
  assert(lmsrec_abi_version() == (LMSREC_ABI_MAJOR << 16 | LMSREC_ABI_MINOR));
  OK(lmsrec_build_info(&info, &error));
  assert(strstr(lmsrec_text_get(info), lmsrec_version()));
  lmsrec_text_free(info);

  lmsrec_engine *engine = open_home();
  bad_arguments(engine);
  records(engine);
  assert(threads() == 1);
  training(engine);
  assert(threads() <= 1 + 3);
  evaluation(open_home());
  lists(open_home());
  older_structs(open_home());
  guests(open_home());
  concepts(open_home());
  return EXIT_SUCCESS;
}
