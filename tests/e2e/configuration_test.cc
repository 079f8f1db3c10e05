// A server's configuration file, and credentials that change under it.
#include <string>

#include "tests/e2e/served.h"

namespace firth {
namespace {

class Configuration : public ServedTest {
 protected:
  // As the kubelet updates a secret: its files are links through ..data, which is swapped.
  void MountSecret(const std::string& folder) const {
    Output(fmt::format(
        "mkdir -p secret; ln -s ../{0} secret/..new; mv -T secret/..new secret/..data\n"
        "for file in $(ls {0}); do test -L secret/$file || ln -s ..data/$file secret/; done",
        folder));
  }

  // How many of gRPC and HTTP answer a client with these flags, for firth and for curl.
  int Answering(const std::string& flags, const std::string& curl_flags, const char* scheme) const {
    return (Run(fmt::format("firth similarity s owl fox --server {} {}", grpc_, flags)).code == 0) +
           (Run(fmt::format("curl -f {} {}://{}/v1/ListSpaces", curl_flags, scheme, http_)).code ==
            0);
  }

  int Accepting(const std::string& token) const {
    Write("mine", token);
    return Answering("--token-file mine", "--oauth2-bearer " + token, "http");
  }

  int Trusting(const std::string& authority, const std::string& client) const {
    return Answering(
        fmt::format("--tls-ca {0}/ca.pem --tls-cert {1}/client.pem --tls-key {1}/client.key",
                    authority, client),
        fmt::format("--cacert {0}/ca.pem --cert {1}/client.pem --key {1}/client.key", authority,
                    client),
        "https");
  }
};

TEST_F(Configuration, AFlagBeatsTheEnvironmentWhichBeatsTheFile) {
  Write("firth.toml", "\uFEFFlisten = \"127.0.0.1:0\"\r\nthreads = 3\r\nlog_calls = true\r\n");
  for (const auto& [command, threads] :
       {std::pair{"exec firth serve --config firth.toml", "3"},
        {"FIRTH_THREADS= exec firth serve --config <(cat firth.toml)", "3"},
        {"FIRTH_CONFIG=firth.toml FIRTH_THREADS=4 exec firth serve", "4"},
        {"FIRTH_THREADS=4 exec firth serve --config firth.toml --threads 5", "5"}}) {
    EXPECT_EQ(Process(folder_, command).Listening("threads"), threads);
  }
}

TEST_F(Configuration, ReadsAllOfToml) {
  Output("for name in v w; do firth import animals.txt --name $name; done; echo secret > 'a # b'");
  Write("firth.toml",
        "spaces = [\n  'v',  # the first\n  \"\\u0077\",\n]\n\"token-file\" = '''a # b'''\npoll = "
        "5e-1\nqueue = 1_000\ninsecure = false\n");
  Serve("--config firth.toml");
  EXPECT_THAT(Post("/v1/ListSpaces", ""), HasStatus(401));
  EXPECT_THAT(Post("/v1/ListSpaces", "", "Authorization: Bearer secret\r\n"),
              AllOf(HasSubstr(R"("name":"v")"), HasSubstr(R"("name":"w")"),
                    Not(HasSubstr(R"("name":"s")"))));
  EXPECT_THAT(Failure("timeout 60 firth serve --config firth.toml --listen 0.0.0.0:0"),
              HasSubstr("--insecure"));
}

TEST_F(Configuration, AFaultInTheFileStopsTheStartWithItsLine) {
  for (const auto& [text, error] :
       {std::pair{"spaces = [\"v\", \"w\"\ntoken-file = \"tokens.txt\"\n", "bad.toml:2: "},
        {"threads = 2\rtoken-file = \"tokens.txt\"\r", "bad.toml:1: "},
        {"# ours\rtoken-file = \"tokens.txt\"\r", "bad.toml:1: "},
        {"\n\ntoken-fiel = 'x'\n", "bad.toml:3: 'token-fiel'"},
        {"[serve]\ntoken-file = 'x'\n", "bad.toml:1: 'serve'"},
        {"token-file = []\n", "bad.toml:1: 'token-file'"},
        {"token-file = 'x'\ntoken_file = ''\n", "set twice"},
        {"config = 'other.toml'\n", "bad.toml:1: 'config'"},
        {"\nthreads = 'many'\n", "bad.toml:2: 'threads'"},
        {"insecure = 'maybe'\n", "bad.toml:1: 'insecure'"}}) {
    Write("bad.toml", text);
    EXPECT_THAT(Failure("timeout 60 firth serve --listen :0 --config bad.toml"), HasSubstr(error));
  }
  for (const std::string path : {"absent.toml", "store"})
    EXPECT_THAT(Failure("FIRTH_CONFIG=" + path + " timeout 60 firth serve --listen :0"),
                HasSubstr("cannot read " + path));
}

TEST_F(Configuration, ServesOnlyTheSpacesThatAreNamed) {
  Output("firth import animals.txt --name hidden");
  Serve("--spaces s,absent");
  EXPECT_THAT(Post("/v1/ListSpaces", ""),
              AllOf(HasSubstr(R"("name":"s")"), Not(HasSubstr("hidden"))));
  for (const char* space : {"hidden", "hidden@1"})
    EXPECT_THAT(Post("/v1/Neighbors", fmt::format(R"({{"space": "{}", "word": "owl"}})", space)),
                HasStatus(404));
}

TEST_F(Configuration, TokensFollowTheirFileAndABadOneKeepsTheOld) {
  Output(
      "mkdir one two empty none; echo first > one/tokens; echo second > two/tokens; : > "
      "empty/tokens");
  MountSecret("one");
  Serve("--token-file secret/tokens");
  EXPECT_EQ(Accepting("first"), 2);
  MountSecret("two");
  ASSERT_TRUE(EventuallyLogs("tokens reloaded"));
  for (const auto& [folder, reason] : {std::pair{"empty", "is empty"}, {"none", "No such file"}}) {
    MountSecret(folder);
    ASSERT_TRUE(EventuallyLogs(reason));
    EXPECT_EQ(Accepting("first"), 0);
    EXPECT_EQ(Accepting("second"), 2);
    EXPECT_EQ(Answering("", "", "http"), 0);
  }
  Write("none/tokens", "third\n");
  EXPECT_TRUE(Eventually([&] { return Accepting("third") == 2; }));
}

TEST_F(Configuration, CertificatesFollowTheirFilesAndBadOnesKeepTheOld) {
  MakeCertificates("one");
  MakeCertificates("two");
  Output("cp -r two mixed; cp one/server.key mixed; cp -r two open; echo nothing > open/ca.pem");
  MountSecret("one");
  Serve("--tls-cert secret/server.pem --tls-key secret/server.key --tls-client-ca secret/ca.pem");
  for (const auto& [folder, reason] :
       {std::pair{"mixed", "PEM key of"}, {"open", "ca.pem is not"}}) {
    MountSecret(folder);
    ASSERT_TRUE(EventuallyLogs(reason));
    EXPECT_EQ(Trusting("one", "one"), 2);
  }
  MountSecret("two");
  ASSERT_TRUE(EventuallyLogs("certificates reloaded"));
  EXPECT_EQ(Trusting("two", "two"), 2);
  EXPECT_EQ(Trusting("two", "one"), 0);
}

}  // namespace
}  // namespace firth
