// line_client TARGET SPACE: asks for the neighbours of each line of its input through one C++
// client, and prints each call's status.
#include <iostream>
#include <string>

#include "firth/client.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const firth::Client client(argv[1]);
  for (std::string word; std::getline(std::cin, word);)
    std::cout << client.Neighbors(argv[2], word).status() << '\n' << std::flush;
}
