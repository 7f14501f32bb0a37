// The kernel file. generate.py writes its cases into the build folder.
#pragma once

#include "generated.hpp"
