//===- Main.cpp - Converts models between formats -------------------------===//

#include "ngdialect/Compiler/CAPI.h"

int main(int argc, char **argv) { return ngTranslateMain(argc, argv); }
