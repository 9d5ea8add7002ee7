// C++ names and a path that both hold spaces.
#include <vector>

namespace {
template <class T, class U> struct Box {
  std::vector<T> *items = new std::vector<T>(1);
  T operator()(const U &, void (*)(int)) const { return items->size(); }
};
}  // namespace

extern "C" void cxx_use_after_free() {
  Box<unsigned int, long> box;
  delete box.items;
  box(0, nullptr);
}
extern "C" void cxx_mismatch() { int *volatile cells = new int[2]; delete cells; }
