/* Runs those of testapp.c's tests that start no server. */
#define main testapp_main
#include "testapp.c"
#undef main

int main(void) {
    static const char *const wanted[] = {"cache_", "stats_prefix_", "strto", "crc32c"};
    int ran = 0;

    hash = jenkins_hash;
    stats_prefix_init(':');
    crc32c_init();
    for (struct testcase *test = testcases; test->description != NULL; test++) {
        for (size_t i = 0; i < sizeof(wanted) / sizeof(*wanted); i++) {
            if (strncmp(test->description, wanted[i], strlen(wanted[i])) != 0) {
                continue;
            }
            if (test->function() == TEST_FAIL) {
                fprintf(stderr, "%s failed\n", test->description);
                return 1;
            }
            ran++;
        }
    }
    return ran == 0;
}
