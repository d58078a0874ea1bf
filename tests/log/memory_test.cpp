#include "log/compact_writer.hpp"
#include "log/v1/packing.hpp"
#include "log/v1/payloads.hpp"
#include "support/compiler.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

// A sanitizer reserves terabytes, so a cap would stop it from starting. It also holds on to freed memory.
std::string capped(const std::string& command) {
  return is_sanitized ? "ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=0 " + command
                      : "ulimit -d 65536; " + command;
}

struct LongNamed {
  template <class Archive>
  void serialize(Archive& ar) {
    static const std::string name(60'000, 'a');
    ar(cereal::make_nvp(name, flag));
  }
  bool flag = true;
};

// The compact writer, unlike a recorder, takes notes of any size.
void write_one_step(const Path& path, const Value& input, const std::optional<Note>& note) {
  Header header;
  header.clock = {60, 60};
  const std::vector<std::string> no_paths;
  AtomicFile file(path);
  CompactWriter writer(file, header, Start{{1, {}, {}}, 0}, no_paths);
  Entry entry;
  entry.step = Clock(header.clock).command_step();
  entry.input = input;
  entry.hash = 2;
  entry.finished = true;
  if (note) entry.notes.push_back(*note);
  writer.add(entry);
  writer.close(true);
  file.commit();
}

}  // namespace

TEST_CASE("ten million steps take about the memory of ten thousand") {
  const Shell shell;
  std::map<std::string, std::vector<int>> peaks_kib;
  for (const int steps : {10'000, is_sanitized ? 1'000'000 : 10'000'000}) {
    for (const std::string& job :
         {cat("record --game speck --steps ", steps, " --detail hash --force -o a.steplog"),
          cat("verify --game speck a.steplog"), cat("diff a.steplog a.steplog")}) {
      CHECK_HAS(shell.must(capped("env time -f %M -o peak steplog " + job)), cat(steps, " steps"));
      peaks_kib[job.substr(0, 4)].push_back(std::stoi(read_text(shell / "peak")));
    }
  }
  for (const auto& [job, peaks] : peaks_kib) {
    INFO(job);
    CHECK(peaks[1] < 2 * peaks[0]);
  }
}

TEST_CASE("a file that claims more than a limit is refused under a memory cap") {
  const Shell shell;
  record_toy(shell / "good.steplog", 5);
  const auto refusal = [&](RecordKind kind, ByteSpan payload) {
    Buffer file = encode_preamble();
    append_record(file, RecordKind::header,
                  encode_header(LogReader(shell / "good.steplog").header(), Layout::compact));
    append_record(file, kind, payload);
    Buffer start;
    std::vector<std::uint16_t> none;
    put_checkpoint(start, 0, 1, {}, none);
    append_record(file, RecordKind::start, start);
    write_file(shell / "a.steplog", file);
    const Ran ran = shell.run(capped("steplog diff good.steplog a.steplog"));
    CHECK(ran.code == 2);
    return ran.all();
  };
  const auto state_note = [](ByteSpan shape, ByteSpan data) {
    Buffer payload;
    payload.put(std::uint64_t{0});
    put_note(payload, {NoteKind::state, "", {Buffer(shape), Buffer(data)}});
    return payload;
  };

  Buffer packed;
  const ByteSpan part = bytes_of("little");
  Packer().pack({&part, 1}, packed);
  store_bytes(packed.data(), std::uint64_t{1} << 40U);
  CHECK_HAS(refusal(RecordKind::packed_note, packed), "unpacks to 1099511627776 bytes, and the limit is");
  store_bytes(packed.data(), std::uint64_t{1} << 30U);
  CHECK_HAS(refusal(RecordKind::packed_note, packed), "unpacks to the wrong size");
  CHECK_HAS(refusal(RecordKind::note, state_note(bytes_of(std::string(100'000, '\x11')), {})),
            "nests more than 256 levels");
  Value list = encode(std::vector<std::uint64_t>(1));
  store_bytes(list.data.data(), ~std::uint64_t{0});
  CHECK_HAS(refusal(RecordKind::note, state_note(list.shape, list.data)), "longer than its data");

  write_text(shell / "deep.jsonl", std::string(1'000'000, '['));
  const Ran deep = shell.run(capped("steplog record --game toy --inputs deep.jsonl -o b.steplog"));
  CHECK(deep.code == 2);
  CHECK_HAS(deep.err, "deep.jsonl: line 1");
  CHECK_LACKS(deep.err, "bad_alloc");
}

TEST_CASE("a small log whose JSON is huge is streamed") {
  const Shell shell;
  write_one_step(shell / "a.steplog", encode(std::vector<LongNamed>(100'000)), {});
  REQUIRE(std::filesystem::file_size(shell / "a.steplog") < 2000);
  CHECK(shell.run(capped("steplog dump --json a.steplog | head -c 200000000 | wc -c")).out == "200000000\n");
}

TEST_CASE("the reader holds captures to their limit, and info shortens their names") {
  const Shell shell;
  write_one_step(shell / "big.steplog", encode(true),
                 Note{NoteKind::capture, "c", encode(std::string(17 * mebibyte, 'a'))});
  const Ran big = shell.run("steplog info big.steplog");
  CHECK(big.code == 2);
  CHECK_HAS(big.all(), "the limit is 16777216");
  write_one_step(shell / "named.steplog", encode(true),
                 Note{NoteKind::capture, std::string(mebibyte, 'a'), encode(1)});
  CHECK(shell.must("steplog info named.steplog").size() < 5000);
}

}  // namespace steplog::test
