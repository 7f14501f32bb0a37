// The tests replace this file with kernels that must not build.
#pragma once
