#include "cli/search_flags.h"
#include "lib/text/numbers.h"

namespace firth::cli {

namespace {

// WORD or WORD^WEIGHT.
void AddTerms(const v1::WordList& list, google::protobuf::RepeatedPtrField<v1::Term>& terms) {
  for (const std::string& text : list.words()) {
    const size_t caret = text.rfind('^');
    const auto weight = caret == 0 || caret == text.npos
                            ? std::nullopt
                            : ParseNumber<double>(text.substr(caret + 1));
    v1::Term& term = *terms.Add();
    term.set_word(weight ? text.substr(0, caret) : text);
    if (weight) term.set_weight(*weight);
  }
}

}  // namespace

Status NeighborsCommand(CLI::App& app, Parse parse) {
  Introduce(
      app, "neighbors", "Print the words nearest to a word, a vector or a combination",
      "firth neighbors news river -k 5\n  firth neighbors news king --plus woman --minus man^0.5");
  v1::NeighborsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "word", "Left out of the results")->required(false);
  v1::WordList plus;
  v1::WordList minus;
  AddField(app, plus, "words", "Also be near WORD or WORD^WEIGHT; may be repeated", "--plus");
  AddField(app, minus, "words", "Be far from WORD or WORD^WEIGHT; may be repeated", "--minus");
  std::vector<float> values;
  app.add_option("--vector", values, "Be near these values, with commas between them")
      ->delimiter(',')
      ->allow_extra_args(false);
  v1::Combination combination;
  AddField(app, combination, "method", "3CosAdd or 3CosMul [add]");
  AddField(app, request, "farthest", "Print the farthest words instead");
  SearchFlags flags(app, request);
  Session session(app);
  return parse([&] {
    if (request.has_word()) combination.add_positive()->set_word(request.word());
    if (!values.empty())
      combination.add_positive()->mutable_vector()->mutable_values()->Assign(values.begin(),
                                                                             values.end());
    AddTerms(plus, *combination.mutable_positive());
    AddTerms(minus, *combination.mutable_negative());
    *request.mutable_combination() = combination;
    return flags.Show(session, &Stub::Neighbors);
  });
}

}  // namespace firth::cli
