//===- Main.cpp - Runs passes on MLIR files -------------------------------===//

#include "ngdialect/Compiler/CAPI.h"

int main(int argc, char **argv) { return ngOptMain(argc, argv); }
