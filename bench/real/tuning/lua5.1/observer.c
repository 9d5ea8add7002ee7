/* Runs a script in source form, with no access to files, and with limits on time and memory.
 * Prints what it returns. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

enum { MOST_INSTRUCTIONS = 100000, MOST_BYTES = 16 << 20 };

static void *allocate(void *total, void *block, size_t old, size_t size)
{
    size_t *used = total, others = *used - (block ? old : 0);
    void *resized = NULL;
    if (!size)
        free(block);
    else if (size > MOST_BYTES - others || !(resized = realloc(block, size)))
        return NULL;
    *used = others + size;
    return resized;
}

static void stop(lua_State *L, lua_Debug *where)
{
    lua_sethook(L, stop, LUA_MASKCOUNT, 1);
    luaL_error(L, "too many instructions");
}

static void open_libraries(lua_State *L)
{
    const lua_CFunction libraries[] = {luaopen_base, luaopen_string, luaopen_table};
    for (size_t n = 0; n < sizeof libraries / sizeof *libraries; n++) {
        lua_pushcfunction(L, libraries[n]);
        lua_call(L, 0, 0);
    }
    const char *removed[] = {"dofile", "loadfile", "load", "loadstring", "print"};
    for (size_t n = 0; n < sizeof removed / sizeof *removed; n++) {
        lua_pushnil(L);
        lua_setglobal(L, removed[n]);
    }
}

static void print_value(lua_State *L, int index)
{
    printf("%s %d ", luaL_typename(L, index), lua_toboolean(L, index));
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    if (text)
        fwrite(text, 1, length, stdout);
    putchar('\n');
}

int observe(const uint8_t *data, size_t size)
{
    if (!size || data[0] == LUA_SIGNATURE[0])
        return 1;
    size_t used = 0;
    lua_State *L = lua_newstate(allocate, &used);
    open_libraries(L);
    lua_sethook(L, stop, LUA_MASKCOUNT, MOST_INSTRUCTIONS);
    int failed = luaL_loadbuffer(L, (const char *)data, size, "=script") ||
                 lua_pcall(L, 0, LUA_MULTRET, 0);
    for (int index = 1; index <= lua_gettop(L); index++)
        print_value(L, index);
    lua_close(L);
    return failed;
}
