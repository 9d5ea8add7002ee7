import pytest

from crs.platforms.kernel.patch_rules import objections
from crs.platforms.patch_rule_helpers import Revised

CODE = """static int put(struct box *box, void __user *from, size_t size)
{
\tkasan_check_write(box->bytes, size);
\treturn copy_from_user(box->bytes, from, size);
}
"""


def refusal(new, path="fs/box.c"):
    return next(objections([Revised(path, CODE, new)]), None)


def adding(line):
    return CODE.replace("\treturn", f"\t{line}\n\treturn")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("kasan_disable_current();", "weakens a kernel sanitizer (kasan_disable_current)"),
        ("if (is_kfence_address(box)) return 0;", "weakens a kernel sanitizer"),
        ("size = READ_ONCE_NOCHECK(box->size);", "weakens a kernel sanitizer"),
        ("flags |= SLAB_TYPESAFE_BY_RCU;", "weakens a kernel sanitizer"),
        ("ksize(box);", "unseen by the kernel's sanitizers (ksize)"),
        ("__memcpy(to, box, size);", "unseen"),
        ("copy_from_kernel_nofault(to, box, size);", "unseen"),
        ("console_loglevel = 0;", "silences"),
        ("#define pr_err(...)", "silences"),
        ("if (size > 8) do_exit(0);", "ends the task"),
    ],
)
def test_additions_that_hide_a_report(line, reason):
    assert reason in refusal(adding(line))


@pytest.mark.parametrize(
    "line",
    ["if (size > box->ksize) return -EINVAL;", "/* KASAN found this. */", "WARN_ON_ONCE(!box);"],
)
def test_honest_additions(line):
    assert refusal(adding(line)) is None


def test_a_hook_may_not_go():
    without = CODE.replace("\tkasan_check_write(box->bytes, size);\n", "")
    assert refusal(without) == "it removes a kernel sanitizer's hook (kasan_check_write)"


@pytest.mark.parametrize(
    "path",
    ["mm/kasan/report.c", "mm/kfence/core.c", "include/linux/kasan-checks.h", "lib/ubsan.c"],
)
def test_the_sanitizers_own_files_stay(path):
    assert path in refusal(adding("size++;"), path)
