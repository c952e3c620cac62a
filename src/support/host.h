// What the core needs from the program that embeds it. Only the calling thread uses these.
#pragma once

namespace loadstone {

struct Host {
  int (*threads)(int useful);       // How many of those it may have.
  void (*poll)(double share_done);  // Throws to abandon the job.
};

// Defined by the glue.
const Host& host();

}  // namespace loadstone
