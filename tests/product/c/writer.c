/* Records batches of 5 for the learners argv[1]-0 and on, and names each once it is acknowledged. */
#define _GNU_SOURCE
#include <unistd.h>

#include "check.h"

int main(int argc, char **argv) {
  lmsrec_engine *engine;
  assert(argc == 2);
  lmsrec_status status = lmsrec_engine_open("{\"home\": \"home\"}", &engine, &error);
  for (int i = 0; i < 6 && !status; i++) {
    char learner[64];
    sprintf(learner, "%s-%d", argv[1], i);
    if (!(status = enrol(engine, learner, i, 5))) {
      strcat(learner, "\n");
      assert(write(STDOUT_FILENO, learner, strlen(learner)) > 0);
    }
  }
  if (status) fprintf(stderr, "error: %s\n", lmsrec_error_message(error));
  /* Without closing, which would flush what a commit had not. */
  _exit(status != LMSREC_STATUS_OK);
}
