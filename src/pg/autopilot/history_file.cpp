#include "pg/autopilot/history_file.h"

#include <unistd.h>

extern "C" {
#include "pgstat.h"
#include "port/pg_crc32c.h"
#include "storage/fd.h"
}

namespace pg::autopilot {
namespace {

constexpr char path[] = PGSTAT_STAT_PERMANENT_DIRECTORY "/optimizer_history.stat";
constexpr char temporary_path[] = PGSTAT_STAT_PERMANENT_DIRECTORY "/optimizer_history.tmp";

struct Trailer {
  uint32 format = 1;  // To be raised whenever the meaning of History's bytes changes.
  uint32 size = sizeof(History);
  pg_crc32c checksum;

  explicit Trailer(const History& history) {
    INIT_CRC32C(checksum);
    COMP_CRC32C(checksum, &history, sizeof history);
    FIN_CRC32C(checksum);
  }
  bool operator==(const Trailer&) const = default;
};

}  // namespace

void save_history(const History& history) {
  const Trailer trailer(history);
  FILE* file = AllocateFile(temporary_path, PG_BINARY_W);
  const bool is_written = file != nullptr && fwrite(&history, sizeof history, 1, file) == 1 &&
                          fwrite(&trailer, sizeof trailer, 1, file) == 1;
  if (file != nullptr && FreeFile(file) == 0 && is_written) {
    durable_rename(temporary_path, path, LOG);
    return;
  }
  ereport(LOG, (errcode_for_file_access(), errmsg("could not write file \"%s\": %m", temporary_path)));
  unlink(temporary_path);
}

bool load_history(History& history) {
  FILE* file = AllocateFile(path, PG_BINARY_R);
  if (file == nullptr && errno == ENOENT) return false;
  bool is_sound = file != nullptr && fread(&history, sizeof history, 1, file) == 1;
  if (is_sound) {
    const Trailer expected(history);
    Trailer stored = expected;
    is_sound = fread(&stored, sizeof stored, 1, file) == 1 && stored == expected;
  }
  if (file != nullptr) FreeFile(file);
  if (!is_sound)
    ereport(LOG, (errmsg("optimizer discards its history: file \"%s\" is damaged or of another version", path)));
  unlink(path);
  return is_sound;
}

}  // namespace pg::autopilot
