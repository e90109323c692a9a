#include "activations.hpp"

#include <cmath>

float activations::logistic(float x) { return static_cast<float>(1 / (1 + std::exp(-static_cast<double>(x)))); }
