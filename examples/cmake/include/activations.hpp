#pragma once

namespace activations {

float logistic(float x);

}  // namespace activations
