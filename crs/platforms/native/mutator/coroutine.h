/* A second stack, so that a pass over an input can be written as a loop that runs its variants.
 *
 * The stack is in memory that checkpoints share, so a pass goes on after the variant that crashed.
 */

enum { STACK_BYTES = 1 << 19 };

typedef struct { uintptr_t stack, resume, frame; } Context;

/* Every other register is declared clobbered, so the compiler saves those that it needs. */
__attribute__((noinline)) static void switch_context(Context *from, Context *to)
{
#ifdef __x86_64__
    __asm__ volatile("leaq 1f(%%rip), %%rax; movq %%rsp, (%0); movq %%rax, 8(%0); movq %%rbp, 16(%0)\n"
                     "movq (%1), %%rsp; movq 16(%1), %%rbp; jmpq *8(%1)\n"
                     "1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "r12", "r13", "r14", "r15", "memory", "cc");
#else
    register Context *x0 __asm__("x0") = from, *x1 __asm__("x1") = to;

    __asm__ volatile("mov x2, sp\n adr x3, 1f\n stp x2, x3, [x0]\n str x29, [x0, 16]\n"
                     "ldp x2, x3, [x1]\n ldr x29, [x1, 16]\n mov sp, x2\n br x3\n"
                     "1:"
                     : "+r"(x0), "+r"(x1)
                     :
                     : "x2", "x3", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
                       "x30", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15", "memory", "cc");
#endif
}

/* The function must not return. */
static Context new_context(uint8_t *stack, void (*function)(void))
{
    uintptr_t top = (uintptr_t)stack + STACK_BYTES - 256;

    top -= top % 16;
#ifdef __x86_64__
    top -= sizeof top; /* As if a call had left its return address. */
#endif
    return (Context){top, (uintptr_t)function, 0};
}
