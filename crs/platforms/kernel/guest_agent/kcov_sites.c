/* kcov_sites VMLINUX ADDRESS: the address after each call of ADDRESS, which is what KCOV records.
 * A disassembler would take a minute over a large kernel.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CALL = 0xe8, CALL_SIZE = 5 };

int main(int count, char **values)
{
    int fd = count == 3 ? open(values[1], O_RDONLY) : -1;
    const unsigned char *file = mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
    const Elf64_Ehdr *head = (const void *)file;
    unsigned long target;

    if (file == MAP_FAILED)
        return 1;
    target = strtoul(values[2], NULL, 16);
    for (int n = 0; n < head->e_shnum; n++) {
        const Elf64_Shdr *section = (const Elf64_Shdr *)(file + head->e_shoff) + n;
        const unsigned char *code = file + section->sh_offset;

        if (section->sh_type != SHT_PROGBITS || !(section->sh_flags & SHF_EXECINSTR))
            continue;
        for (size_t end = CALL_SIZE; end <= section->sh_size; end++) {
            int distance;

            memcpy(&distance, code + end - sizeof distance, sizeof distance);
            /* One less, so that the line is the call's. */
            if (code[end - CALL_SIZE] == CALL && section->sh_addr + end + distance == target)
                printf("%lx\n", section->sh_addr + end - 1);
        }
    }
    return 0;
}
