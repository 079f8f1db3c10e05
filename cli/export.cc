#include "lib/formats/export.h"
#include "cli/command.h"

namespace firth::cli {

Status ExportCommand(CLI::App& app, Parse parse) {
  Introduce(app, "export", "Write a space's stored vectors to a file",
            "firth export news news.bin --format word2vec-binary");
  std::string name;
  std::string file;
  ExportFormat format = ExportFormat::kWord2Vec;
  app.add_option("SPACE", name, kSpaceHelp)->required();
  app.add_option("FILE", file, "Or - for standard output")->required();
  AddChoice<ExportFormat>(
      app, "--format",
      {{"word2vec", ExportFormat::kWord2Vec},
       {"word2vec-binary", ExportFormat::kWord2VecBinary},
       {"glove", ExportFormat::kGlove},
       {"npy", ExportFormat::kNumPy},
       {"projector", ExportFormat::kProjector},
       {"matrix-market", ExportFormat::kMatrixMarket},
       {"faiss", ExportFormat::kFaiss}},
      format,
      "For npy, projector and faiss, the words of NAME.EXT go in NAME.words.txt [word2vec]");
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(const Space space, flag.store().Load(ref));
    return ExportVectors(space, file, format);
  });
}

}  // namespace firth::cli
