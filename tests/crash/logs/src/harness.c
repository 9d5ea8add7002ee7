// The input is the name of the function to call, so one build serves every log.
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char name[64] = {0};
  if (size == 0 || size >= sizeof name) return 0;
  memcpy(name, data, size);
  void (*bug)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
  if (bug) bug();
  return 0;
}
