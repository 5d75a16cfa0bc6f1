#pragma once

#include "probe/model/probe.hpp"

namespace wireprobe {

/// Masks the secrets inside compressed bodies. A body that holds one is compressed anew around its name.
void mask_compressed_secrets(Probe probe, Transcript& transcript, const Mask& secrets);

}  // namespace wireprobe
