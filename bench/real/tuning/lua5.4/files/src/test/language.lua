-- Checks calls, closures, tables, strings, errors and coroutines.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
assert(fib(15) == 610)

local function rest(first, second, ...) return select("#", ...), second, ... end
assert(rest() == 0 and rest(1, 2, 3, 4) == 2)
assert(select(3, rest(1, 2, "third")) == "third")

local function counter()
  local count = 0
  return function() count = count + 1 return count end
end
local tick = counter()
assert(tick() == 1 and tick() == 2 and counter()() == 1)

local words = {}
for word in ("pear fig apple"):gmatch("%a+") do words[#words + 1] = word end
table.sort(words)
assert(table.concat(words, ",") == "apple,fig,pear")
assert("a" .. 1 .. ("b"):rep(50) == "a1" .. string.rep("bb", 25))
assert(setmetatable({}, {__index = function(_, key) return key * 2 end})[21] == 42)

local ok, message = pcall(function() local missing; return missing.field end)
assert(not ok and message:find("language.lua:%d+: attempt to index"))
ok, message = xpcall(function() error("plain", 0) end, string.upper)
assert(not ok and message == "PLAIN")
local function endless() return 1 + endless() end
ok, message = pcall(endless)
assert(not ok and message:find("stack overflow"))

local squares = coroutine.wrap(function() for n = 1, 3 do coroutine.yield(n * n) end end)
assert(squares() + squares() + squares() == 14)

local limit <const> = 6
assert(limit // 4 == 1 and limit << 1 == 12)
local function lookup(_ENV) return name end
assert(lookup({name = "inner"}) == "inner")
