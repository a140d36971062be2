/* Runs scenario.tsv against the library, in the working folder. docs/new-binding.md has the format.
 *
 *     run SCENARIO
 *
 * It is short-lived, and frees only what the library gave it. */
#define _POSIX_C_SOURCE 200809L
#include <lmsrec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST = 64 };
#define NAME(status) [LMSREC_STATUS_##status] = #status
static const char *const STATUSES[] = {
    NAME(OK),     NAME(INVALID_ARGUMENT), NAME(INVALID_RECORD), NAME(IO),           NAME(CACHE),
    NAME(BUSY),   NAME(NO_MODEL),         NAME(INVALID_MODEL),  NAME(NEWER_FORMAT), NAME(NOT_ENOUGH_DATA),
    NAME(DEVICE), NAME(CANCELLED),        NAME(INTERNAL),       NAME(OUT_OF_MEMORY), NAME(FORKED),
};

static lmsrec_engine *engine;
static lmsrec_error *error;
static lmsrec_status nested;
static char logged[4096];
static lmsrec_record records[MOST];
static lmsrec_learner learners[MOST];
static size_t record_count, learner_count;
/* The cells of the current step, and what it has answered. */
static const char **cells;
static size_t cell_count;
static FILE *answer;

/* No part is an empty array, and not NULL. */
static const char **split(const char *text, char separator, size_t *count) {
  const char **parts = calloc(MOST, sizeof *parts);
  *count = 0;
  for (char *next = *text ? strdup(text) : NULL; next; ++*count) {
    parts[*count] = next;
    if ((next = strchr(next, separator))) *next++ = '\0';
  }
  return parts;
}

static const char *value(const char *name) {
  for (size_t i = 1, length = strlen(name); i < cell_count; i++)
    if (strncmp(cells[i], name, length) == 0 && cells[i][length] == '=') return cells[i] + length + 1;
  return NULL;
}

static double number(const char *name) { return value(name) ? atof(value(name)) : 0; }

static const char **array(const char *name, size_t *count) {
  return value(name) ? split(value(name), ',', count) : NULL;
}

#define TEXT(to, field) (to).field = value(#field)
#define NUMBER(to, field) (to).field = number(#field)
#define KNOWN(to, field, bit) NUMBER(to, field), (to).known |= value(#field) ? LMSREC_KNOWN_##bit : 0

static void add(void) {
  lmsrec_record r = {0};
  TEXT(r, learner), TEXT(r, course), TEXT(r, concept_id), TEXT(r, resource), TEXT(r, teacher), TEXT(r, topic);
  TEXT(r, prerequisite), TEXT(r, id), TEXT(r, series), TEXT(r, group), TEXT(r, title);
  NUMBER(r, kind), NUMBER(r, action), NUMBER(r, origin), NUMBER(r, outcome), NUMBER(r, level);
  NUMBER(r, response), NUMBER(r, status), NUMBER(r, usage), NUMBER(r, retract);
  KNOWN(r, time, TIME), KNOWN(r, opens, OPENS), KNOWN(r, closes, CLOSES), KNOWN(r, seconds, SECONDS);
  KNOWN(r, score, SCORE), KNOWN(r, teacher_seconds, TEACHER_SECONDS), KNOWN(r, pauses, PAUSES);
  KNOWN(r, seeks, SEEKS), KNOWN(r, position, POSITION);
  records[record_count++] = r;
}

static void who(void) {
  lmsrec_learner own = {.history_stride = sizeof records[0]};
  TEXT(own, id), TEXT(own, group);
  own.allow = array("allow", &own.allow_count);
  own.deny = array("deny", &own.deny_count);
  if (value("history")) {
    own.history = memcpy(malloc(sizeof records), records, sizeof records);
    own.history_count = record_count;
    record_count = 0;
  }
  learners[learner_count++] = own;
}

static lmsrec_status record(void) {
  lmsrec_batch batch = {sizeof batch, records, record_count, sizeof records[0], value("cursor_name"), value("cursor_value")};
  lmsrec_written own = {.size = sizeof own};
  record_count = 0;
  lmsrec_status status = lmsrec_engine_record(engine, &batch, &own, &error);
  if (!status)
    fprintf(answer, "%d %d %d %d %d", (int)own.events, (int)own.duplicates, (int)own.retracted,
            (int)own.catalogue_rows, (int)own.erased);
  return status;
}

static void print(const lmsrec_list *list) {
  fprintf(answer, "[%s|%d|%d", list->learner, (int)list->basis, (int)list->model_version);
  for (size_t rank = 0; rank < list->item_count; rank++) {
    const lmsrec_item *item = (const void *)((const char *)list->items + rank * list->item_stride);
    fprintf(answer, "; %s|%s|%s|", item->id, item->title, item->course);
    for (size_t i = 0; i < item->resource_count; i++) fprintf(answer, "%s%s", i ? "," : "", item->resources[i]);
    fprintf(answer, "|%d|%s|%s|%s", (int)item->reason, item->reason_item, item->reason_subject, item->reason_text);
  }
  fputc(']', answer);
}

static int is(const char *verb) { return strcmp(cells[0], verb) == 0; }

static lmsrec_status recommend(void) {
  lmsrec_request r = {.size = sizeof r};
  NUMBER(r, task), NUMBER(r, top), NUMBER(r, kind), NUMBER(r, flags), NUMBER(r, variety), TEXT(r, target);
  KNOWN(r, as_of, AS_OF);
  r.courses = array("courses", &r.course_count);
  r.allow = array("allow", &r.allow_count);
  r.deny = array("deny", &r.deny_count);
  r.topics = array("topics", &r.topic_count);
  r.interests = array("interests", &r.interest_count);
  size_t count = 0;
  const char **ids = array("learners", &count);
  lmsrec_lists *lists = NULL;
  lmsrec_status status =
      is("many")   ? lmsrec_engine_recommend_many(engine, ids, count, &r, &lists, &error)
      : is("each") ? lmsrec_engine_recommend_each(engine, learners, learner_count, sizeof learners[0], &r, &lists, &error)
      : is("all")  ? lmsrec_engine_recommend_all(engine, &r, &lists, &error)
                   : lmsrec_engine_recommend(engine, value("learner"), &r, &lists, &error);
  learner_count = 0;
  for (size_t i = 0; !status && i < lmsrec_lists_count(lists); i++) {
    lmsrec_list list = {.size = sizeof list};
    if (!(status = lmsrec_lists_get(lists, i, &list, &error))) print(&list);
  }
  lmsrec_lists_free(lists);
  return status;
}

static int progress(const lmsrec_progress *report, void *mode) {
  (void)report;
  if (strcmp(mode, "train") == 0) nested = lmsrec_engine_train(engine, NULL, NULL, NULL);
  return strcmp(mode, "cancel") == 0;
}

static void note(lmsrec_log_level level, const char *message, void *line) {
  snprintf(line, sizeof logged, "%d %s", (int)level, message);
}

static void write_file(const char *path, const char *hex) {
  if (strchr(path, '/')) mkdir(strndup(path, strcspn(path, "/")), 0700);
  FILE *file = fopen(path, "wb");
  for (unsigned byte; sscanf(hex, "%2x", &byte) == 1; hex += 2) fputc((int)byte, file);
  fclose(file);
}

static lmsrec_status open_engine(void) {
  lmsrec_engine *opened;
  lmsrec_status status = lmsrec_engine_open(cells[1], &opened, &error);
  if (!status) lmsrec_engine_close(engine), engine = opened;
  return status;
}

static lmsrec_status with_json(lmsrec_text **text) {
  if (is("build_info")) return lmsrec_build_info(text, &error);
  if (is("doctor")) return lmsrec_doctor(cells[1], text, &error);
  if (is("status")) return lmsrec_engine_status(engine, text, &error);
#define CALL(verb) if (is(#verb)) return lmsrec_engine_##verb(engine, cells[1], text, &error)
  CALL(import); CALL(train); CALL(evaluate); CALL(tune); CALL(models); CALL(stale);
  CALL(erase); CALL(export_learner); CALL(backup); CALL(restore); CALL(report);
  return LMSREC_STATUS_INTERNAL;
}

/* `whole` says whether the answer must equal what is expected, and not only hold it. */
static lmsrec_status step(int *whole) {
  *whole = is("record") || is("recommend") || is("many") || is("each") || is("all");
  if (*whole) return is("record") ? record() : recommend();
  if (is("add")) return add(), LMSREC_STATUS_OK;
  if (is("who")) return who(), LMSREC_STATUS_OK;
  if (is("file")) return write_file(cells[1], cells[2]), LMSREC_STATUS_OK;
  if (is("nested")) return nested;
  if (is("open")) return open_engine();
  if (is("load_model")) return lmsrec_engine_load_model(engine, cells[1], &error);
  if (is("process_limit")) return lmsrec_process_limit(cells[1], &error);
  if (is("gpu_release")) return lmsrec_gpu_release(&error);
  if (is("logged")) return fputs(logged, answer), LMSREC_STATUS_OK;
  if (is("log")) return lmsrec_engine_set_log(engine, strcmp(cells[1], "none") ? note : NULL, logged, &error);
  if (is("progress"))
    return lmsrec_engine_set_progress(engine, strcmp(cells[1], "none") ? progress : NULL, (void *)cells[1], &error);
  lmsrec_text *text = NULL;
  lmsrec_status status = with_json(&text);
  fputs(lmsrec_text_get(text), answer);
  lmsrec_text_free(text);
  return status;
}

int main(int argc, char **argv) {
  FILE *scenario = argc == 2 ? fopen(argv[1], "r") : NULL;
  char line[4096], *said;
  int failures = 0, checks = 0, whole;
  for (int place = 1; scenario && fgets(line, sizeof line, scenario); place++) {
    line[strcspn(line, "\n")] = '\0';
    if (!*line || *line == '#') continue;
    cells = split(line, '\t', &cell_count);
    size_t arrow = 0, length;
    while (arrow < cell_count && strcmp(cells[arrow], "=>") != 0) arrow++;
    const char *wanted = arrow < cell_count ? cells[arrow + 1] : "OK", *part = arrow + 2 < cell_count ? cells[arrow + 2] : "";
    checks += arrow < cell_count;
    cell_count = arrow;
    answer = open_memstream(&said, &length);
    error = NULL;
    lmsrec_status status = step(&whole);
    fputs(lmsrec_error_message(error), answer);
    lmsrec_error_free(error);
    fclose(answer);
    if (strcmp(STATUSES[status], wanted) != 0 || (whole && !status ? strcmp(said, part) != 0 : !strstr(said, part))) {
      fprintf(stderr, "line %d\t%s\t%s\n", place, STATUSES[status], said);
      failures++;
    }
  }
  lmsrec_engine_close(engine);
  return failures || !checks ? EXIT_FAILURE : EXIT_SUCCESS;
}
