#include "games/speck.hpp"

int main(int argc, char** argv) { return steplog::run<speck::Game>(argc, argv); }
