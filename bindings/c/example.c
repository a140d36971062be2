/*
 * Imports a folder of CSV files, trains, and prints every learner's ten best courses.
 *
 *   cc bindings/c/example.c -Iinclude -Ltarget/release -llmsrec -o example
 *   LD_LIBRARY_PATH=target/release ./example HOME [FOLDER]
 *
 * Without FOLDER it uses the model that HOME has already.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lmsrec.h"

static lmsrec_error *error;

static void check(lmsrec_status status) {
  if (status == LMSREC_STATUS_OK) return;
  fprintf(stderr, "error %u: %s\n", (unsigned)status, lmsrec_error_message(error));
  lmsrec_error_free(error);
  exit(EXIT_FAILURE);
}

/* Options are JSON, so a path has to be escaped. A real host has a JSON library for that. */
static const char *with_path(const char *before, const char *path, const char *after) {
  static char json[32768];
  size_t at = (size_t)sprintf(json, "%s\"", before);
  for (; *path && at < sizeof json - 64; path++) {
    unsigned char byte = (unsigned char)*path;
    int special = byte < ' ' || byte == '"' || byte == '\\';
    at += (size_t)sprintf(json + at, special ? "\\u%04x" : "%c", byte);
  }
  sprintf(json + at, "\"%s", after);
  return json;
}

static int show_epoch(const lmsrec_progress *progress, void *user) {
  if (progress->stage == LMSREC_STAGE_TRAINING && progress->done == 0)
    fprintf((FILE *)user, "epoch %u\n", (unsigned)progress->epoch);
  return 0; /* anything else would cancel */
}

static void import_and_train(const lmsrec_engine *engine, const char *folder) {
  lmsrec_text *summary;
  check(lmsrec_engine_set_progress(engine, show_epoch, stderr, &error));
  check(lmsrec_engine_import(engine, with_path("{\"paths\": [", folder, "]}"), NULL, &error));
  check(lmsrec_engine_train(engine, "{\"task\": \"course\"}", &summary, &error));
  fprintf(stderr, "%s\n", lmsrec_text_get(summary));
  lmsrec_text_free(summary);
}

static void print_lists(const lmsrec_engine *engine) {
  lmsrec_request request = {.size = sizeof request, .task = LMSREC_TASK_COURSE, .top = 10};
  lmsrec_lists *lists;
  check(lmsrec_engine_recommend_all(engine, &request, &lists, &error));
  printf("learner\trank\titem\n");
  for (size_t i = 0; i < lmsrec_lists_count(lists); i++) {
    lmsrec_list list = {.size = sizeof list};
    check(lmsrec_lists_get(lists, i, &list, &error));
    for (size_t rank = 0; rank < list.item_count; rank++) {
      const void *place = (const char *)list.items + rank * list.item_stride;
      const lmsrec_item *item = place;
      printf("%s\t%zu\t%s\n", list.learner, rank + 1, item->id);
    }
  }
  lmsrec_lists_free(lists);
}

int main(int argc, char **argv) {
  lmsrec_engine *engine;
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "usage: %s HOME [FOLDER]\n", argv[0]);
    return EXIT_FAILURE;
  }
  if (lmsrec_abi_version() >> 16 != LMSREC_ABI_MAJOR) {
    fprintf(stderr, "lmsrec %s does not suit this program\n", lmsrec_version());
    return EXIT_FAILURE;
  }
  check(lmsrec_engine_open(with_path("{\"home\": ", argv[1], "}"), &engine, &error));
  if (argc == 3) import_and_train(engine, argv[2]);
  print_lists(engine);
  lmsrec_engine_close(engine);
  return EXIT_SUCCESS;
}
