/* Compiled into each unit while `crs init` looks for the tests, and at no other time.
 * It shows that a program with this unit has run, and if it is armed it makes that program fail.
 * No header is included, since a unit may choose its own feature macros.
 */
#ifndef __ASSEMBLER__
extern int crs_trap_mkdir(const char *, unsigned) __asm__("mkdir");
extern int crs_trap_access(const char *, int) __asm__("access");
extern int crs_trap_strncmp(const char *, const char *, __SIZE_TYPE__) __asm__("strncmp");
extern void crs_trap_exit(int) __asm__("_exit");
extern int *crs_trap_errno(void) __asm__("__errno_location");

__attribute__((constructor)) static void crs_trap(int argc, char **argv) {
    int before = *crs_trap_errno();
    /* A build may ask a program for the names of its tests, which runs none. */
    while (--argc > 0)
        if (!crs_trap_strncmp(argv[argc], "--list-", 7) ||
            !crs_trap_strncmp(argv[argc], "--gtest_list", 12))
            return;
    crs_trap_mkdir(CRS_TRAP "-ran", 0777);
    /* To Automake, 99 is an error even in a test that is expected to fail. */
    if (crs_trap_access(CRS_TRAP "-armed", 0) == 0) crs_trap_exit(99);
    *crs_trap_errno() = before;
}
#endif
