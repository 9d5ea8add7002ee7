/* One fault for each number. record.py makes it part of fs/eventfd.c. */
#include <linux/delay.h>
#include <linux/kfence.h>

static char table[10];
static volatile int ten = 10, zero;
static volatile char sink;

static noinline char *make(void) { return kzalloc(20, GFP_KERNEL); }
static noinline void drop(char *bytes) { kfree(bytes); }
static __always_inline void poke(volatile char *bytes, int at) { bytes[at] = 1; }
static noinline void peek(const char *bytes, int at) { sink = bytes[at]; }

/* KFENCE takes the first allocation after each interval. */
static noinline char *make_guarded(void)
{
	msleep(300);
	return make();
}

static noinline void on_the_stack(void)
{
	char before[8] = "", local[10] = "";

	peek(before, zero);
	peek(local, ten);
}

static noinline long fault(unsigned int number)
{
	static const char source[64];
	char *bytes = number >= 20 ? make_guarded() : make();

	if (number < 20 && is_kfence_address(bytes))
		bytes = make();
	switch (number) {
	case 1: poke(bytes, ten + 10); break;
	case 17: peek(bytes, ten + 23); break;
	case 3: memcpy(bytes + 4, source, ten * 3); break;
	case 4: case 20: drop(bytes); peek(bytes, 3); return 0;
	case 5: case 21: drop(bytes); break;
	case 6: peek(table, ten + 1); break;
	case 7: on_the_stack(); break;
	case 8: memcpy(bytes, source, -ten); break;
	case 9: peek((char *)(long)zero, 8); break;
	case 10: asm volatile("movb $1, (%0)" : : "r"((long)ten)); break;
	case 11: asm volatile("movb $1, (%0)" : : "r"(0xdead000000000100)); break;
	case 12: BUG_ON(ten); break;
	case 13: sink = ten / zero; break;
	case 14: sink = table[ten + 1]; break;
	case 15: sink = ten << (ten * 4); break;
	case 16: return copy_from_user(bytes, (void __user *)current->mm->arg_start, ten * 3);
	/* It lies at one end of its page or the other, and these leave the page at both. */
	case 22: peek(bytes, offset_in_page(bytes) ? 40 : -8); break;
	case 23: poke(bytes, ten + 10); break;
	}
	drop(bytes);
	return 0;
}
