// Usage: nearest HOST:PORT SPACE WORD
#include <iostream>

#include <firth/client.h>

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: nearest HOST:PORT SPACE WORD\n";
    return 2;
  }
  const firth::Client client(argv[1]);
  const auto reply = client.Neighbors(argv[2], argv[3], 5);
  if (!reply.ok()) {
    std::cerr << reply.status() << '\n';
    return 1;
  }
  for (const auto& neighbor : reply->neighbors())
    std::cout << neighbor.word() << '\t' << neighbor.score() << '\n';
}
