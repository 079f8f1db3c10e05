#include "lib/formats/export.h"
#include "cli/command.h"
#include "lib/search/collection.h"

namespace firth::cli {

namespace {

// Puts the documents in the place of the words.
Status TakeDocuments(Space& space) {
  Documents documents = std::move(space.documents);
  if (space.record.has_search()) {
    FIRTH_ASSIGN_OR_RETURN(const Collection collection, Collection::Open(space));
    Matrix vectors(space.record.searchable_documents(), space.vectors.dimension());
    for (auto ref = collection.NextLive({}); ref; ref = collection.NextLive(ref->Following())) {
      const WordId row = documents.ids.Add(collection[*ref].id).first;
      std::ranges::copy(collection.VectorOf(*ref), vectors.data(row));
    }
    documents.vectors = std::move(vectors);
  }
  if (documents.ids.size() == 0) return Invalid("the space keeps no documents");
  space.vocabulary.counts = std::vector<uint64_t>(documents.ids.size());
  space.vocabulary.words = std::move(documents.ids);
  space.vectors = std::move(documents.vectors);
  space.contexts = {};
  return OkStatus();
}

}  // namespace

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
  bool documents = false;
  app.add_flag("--documents", documents,
               "Write the documents' vectors, with ids in place of words");
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(Space space, flag.store().Load(ref));
    if (documents) FIRTH_RETURN_IF_ERROR(TakeDocuments(space));
    return ExportVectors(space, file, format);
  });
}

}  // namespace firth::cli
