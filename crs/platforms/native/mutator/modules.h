/* The program and the instrumented shared libraries that it was linked with.
 *
 * Edges are numbered through the program's coverage table and then through each library's.
 */

enum { MOST_MODULES = 64 };

typedef struct { const char *path; uintptr_t bias, *pcs; uint8_t *counters; size_t edges; } Module;

extern uint8_t __start___sancov_cntrs[] __attribute__((weak, visibility("hidden")));
extern uint8_t __stop___sancov_cntrs[] __attribute__((weak, visibility("hidden")));
extern uintptr_t __start___sancov_pcs[] __attribute__((weak, visibility("hidden")));
extern const Elf64_Ehdr __ehdr_start __attribute__((weak, visibility("hidden")));
extern Elf64_Dyn _DYNAMIC[] __attribute__((weak, visibility("hidden")));

static Module modules[MOST_MODULES];
static unsigned module_count;
static size_t all_edges;

/* How far the loader has moved the program. */
static uintptr_t load_bias(void)
{
    const Elf64_Phdr *segment = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);

    while (segment->p_type != PT_LOAD)
        segment++;
    return (uintptr_t)&__ehdr_start - segment->p_vaddr;
}

static Elf64_Shdr read_section(long file, const Elf64_Ehdr *header, unsigned number)
{
    Elf64_Shdr section = {0};

    SYS(pread64, file, &section, sizeof section, header->e_shoff + number * sizeof section);
    return section;
}

static void *hook_for(const char *name);

/* The linker's --wrap does not reach a library, so its imports are pointed at the hooks here. */
static void hook_imports(uintptr_t bias, Elf64_Shdr imports, Elf64_Shdr symbols, Elf64_Shdr names)
{
    const Elf64_Rela *import = (const void *)(bias + imports.sh_addr);
    const Elf64_Sym *table = (const void *)(bias + symbols.sh_addr);

    for (size_t left = imports.sh_size / sizeof *import; left--; import++) {
        const Elf64_Sym *symbol = &table[ELF64_R_SYM(import->r_info)];
        void *hook = hook_for((const char *)(bias + names.sh_addr + symbol->st_name));
        uintptr_t slot = bias + import->r_offset;

        /* It fails where pages are larger, and the library is then left as it is. */
        if (hook && !symbol->st_shndx &&
            !SYS(mprotect, slot - slot % 4096, 4096, PROT_READ | PROT_WRITE))
            *(void **)slot = hook;
    }
}

static void add_library(const char *path, uintptr_t bias)
{
    long file = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    Module module = {.path = path, .bias = bias};
    Elf64_Ehdr header = {0};
    Elf64_Shdr names, imports = {0}, symbols;

    SYS(pread64, file, &header, sizeof header, 0);
    names = read_section(file, &header, header.e_shstrndx);
    for (unsigned number = 0; number < header.e_shnum; number++) {
        Elf64_Shdr section = read_section(file, &header, number);
        char name[32] = {0};

        SYS(pread64, file, name, sizeof name - 1, names.sh_offset + section.sh_name);
        if (is_named(name, "__sancov_cntrs"))
            module.counters = (void *)(bias + section.sh_addr), module.edges = section.sh_size;
        else if (is_named(name, "__sancov_pcs"))
            module.pcs = (void *)(bias + section.sh_addr);
        else if (is_named(name, ".rela.plt"))
            imports = section;
    }
    if (module.edges && module.pcs) {
        modules[module_count++] = module;
        symbols = read_section(file, &header, imports.sh_link);
        hook_imports(bias, imports, symbols, read_section(file, &header, symbols.sh_link));
    }
    SYS(close, file);
}

static void find_modules(void)
{
    static char program[PATH_ROOM];
    const struct link_map *library = NULL;

    SYS(readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
    modules[module_count++] =
        (Module){program, load_bias(), __start___sancov_pcs, __start___sancov_cntrs,
                 (size_t)(__stop___sancov_cntrs - __start___sancov_cntrs)};
    for (const Elf64_Dyn *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            library = ((const struct r_debug *)entry->d_un.d_ptr)->r_map->l_next;
    for (; library && module_count < MOST_MODULES; library = library->l_next)
        add_library(library->l_name, library->l_addr);
    for (unsigned i = 0; i < module_count; i++)
        all_edges += modules[i].edges;
}

static uint8_t *counter_of(size_t edge)
{
    const Module *module = modules;

    while (edge >= module->edges)
        edge -= module++->edges;
    return module->counters + edge;
}

/* An address as its module has it, which is the same in every process. */
static uintptr_t unbiased(uintptr_t address)
{
    uintptr_t offset = address;

    for (unsigned i = 0; i < module_count; i++)
        offset = least(offset, address - modules[i].bias);
    return offset;
}

/* Prints the file and address of each edge, as llvm-symbolizer reads them. */
static void list_edges(void)
{
    Writer out = {.fd = 1};

    for (const Module *module = modules; module < modules + module_count; module++)
        for (size_t edge = 0; module->pcs && edge < module->edges; edge++) {
            write_text(&out, "CODE \"");
            write_text(&out, module->path);
            write_text(&out, "\" ");
            write_number(&out, module->pcs[2 * edge] - module->bias, 16);
        }
    flush(&out);
}
