#include "pg/control/libraries.h"

#include <dlfcn.h>
#include <link.h>

extern "C" {
#include "utils/memutils.h"
}

namespace pg {
namespace {

// Returns the table that the library's ELF dynamic section lists under `tag`, or null. Some C libraries relocate the
// address in the entry, and others leave it relative to the load address.
template <class T>
const T* dynamic_table(const dl_phdr_info& library, ElfW(Sxword) tag) {
  for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(library.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      const ElfW(Addr) address = entry->d_un.d_ptr;
      if (entry->d_tag == tag)
        return reinterpret_cast<const T*>(address < library.dlpi_addr ? library.dlpi_addr + address : address);
    }
  }
  return nullptr;
}

bool imports(const dl_phdr_info& library, std::string_view name) {
  const auto* symbols = dynamic_table<ElfW(Sym)>(library, DT_SYMTAB);
  const auto* names = dynamic_table<char>(library, DT_STRTAB);
  // The second word of the hash table bounds the search. In a DT_HASH table it is the number of symbols. In a
  // DT_GNU_HASH table it is the number of unhashed symbols, which come first and include all imported ones.
  const auto* hash = dynamic_table<Elf32_Word>(library, DT_HASH);
  if (hash == nullptr) hash = dynamic_table<Elf32_Word>(library, DT_GNU_HASH);
  if (symbols == nullptr || names == nullptr || hash == nullptr) return false;
  return std::ranges::any_of(std::span(symbols, hash[1]), [&](const ElfW(Sym) & symbol) {
    return symbol.st_shndx == SHN_UNDEF && names + symbol.st_name == name;
  });
}

// Calls `visit` for each loaded library until it returns false. `visit` runs under the dynamic loader's lock, so it
// must not raise an error.
template <class Visit>
void visit_libraries(const Visit& visit) {
  const auto call = [](dl_phdr_info* library, std::size_t, void* f) {
    return (*static_cast<const Visit*>(f))(*library) ? 0 : 1;
  };
  dl_iterate_phdr(call, const_cast<Visit*>(&visit));
}

List* find_libraries(std::size_t at_most) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&libraries_with_planner_hook), &own);
  auto* paths = new_array<const char*>(at_most);
  std::size_t count = 0;
  visit_libraries([&](const dl_phdr_info& library) {
    if (imports(library, "planner_hook") && strcmp(library.dlpi_name, own.dli_fname) != 0)
      paths[count++] = library.dlpi_name;
    return count < at_most;
  });
  List* names = NIL;
  for (std::string_view name : std::span(paths, count)) {
    name.remove_prefix(name.rfind('/') + 1);
    if (name.ends_with(DLSUFFIX)) name.remove_suffix(strlen(DLSUFFIX));
    names = lappend(names, pnstrdup(name.data(), name.size()));
  }
  return names;
}

}  // namespace

const List* libraries_with_planner_hook() {
  static List* names = NIL;
  static std::size_t loads_seen = 0;
  std::size_t loads = 0;
  visit_libraries([&](const dl_phdr_info& library) {
    loads = library.dlpi_adds;
    return false;
  });
  if (loads != loads_seen) {
    MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
    names = find_libraries(loads);
    MemoryContextSwitchTo(caller);
    loads_seen = loads;
  }
  return names;
}

}  // namespace pg
