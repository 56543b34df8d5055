// Bitwuzla's parser, with its output sent to a callback. The C API can print only to standard output.
#include <bitwuzla/cpp/parser.h>
#include <functional>
#include <sstream>

namespace {
using TakeLine = void (*)(void *state, const char *line);
using ShouldStop = int32_t (*)(void *state);

struct Lines : std::streambuf {
  std::function<void(const char *)> take;
  std::string line;

  int_type overflow(int_type character) override {
    if (character != '\n') {
      line.push_back(traits_type::to_char_type(character));
    } else {
      take(line.c_str());
      line.clear();
    }
    return traits_type::not_eof(character);
  }
};

struct Terminator : bitwuzla::Terminator {
  ShouldStop should_stop;

  bool terminate() override { return should_stop(nullptr); }
};
} // namespace

// Runs the text up to its first error, and gives that, or null. The result lasts until the next call.
extern "C" const char *squall_bitwuzla_parse(const char *text, TakeLine take, void *state, ShouldStop should_stop) {
  static std::string error;
  Lines lines;
  std::ostream output(&lines);
  std::istringstream input(text);
  Terminator terminator;
  terminator.should_stop = should_stop;
  try {
    bitwuzla::TermManager manager;
    bitwuzla::Options options;
    bitwuzla::parser::Parser parser(manager, options, "smt2", &output);
    lines.take = [&](const char *line) {
      take(state, line);
      // The parser makes its solver only when it first needs one, and until then this throws.
      try {
        if (should_stop) parser.bitwuzla()->configure_terminator(&terminator);
      } catch (const bitwuzla::Exception &) {
      }
    };
    parser.parse("input", input);
    return nullptr;
  } catch (const bitwuzla::Exception &exception) {
    error = exception.what();
    return error.c_str();
  }
}
