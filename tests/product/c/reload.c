/* Loads and unloads the library 1,000 times, as PHP does, with work in between. It is not linked. */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>

#include "lmsrec.h"

#define CALL(name) (__extension__(__typeof__(name) *) dlsym(library, #name))

static int descriptors(void) {
  int count = 0;
  DIR *all = opendir("/proc/self/fd");
  while (readdir(all)) count++;
  closedir(all);
  return count;
}

int main(void) {
  int before = descriptors();
  for (int round = 0; round < 1000; round++) {
    void *library = dlopen("liblmsrec.so.1", RTLD_NOW);
    lmsrec_engine *engine;
    lmsrec_lists *lists;
    assert(library && !CALL(lmsrec_engine_open)("{\"home\": \"home\"}", &engine, NULL));
    /* So many lists start the threads. */
    if (round % 20 == 0) {
      assert(!CALL(lmsrec_engine_recommend_all)(engine, NULL, &lists, NULL));
      assert(CALL(lmsrec_lists_count)(lists) == 400);
      CALL(lmsrec_lists_free)(lists);
    }
    CALL(lmsrec_engine_close)(engine);
    assert(!dlclose(library));
  }
  assert(descriptors() == before);
}
