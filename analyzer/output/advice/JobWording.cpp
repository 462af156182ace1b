// The wording of the rules about several ranks or devices.
#include "output/advice/Wording.h"

#include "profile/Job.h"

namespace gpuinstr {

Wording wordingOf(const evidence::Imbalance &Facts, const Finding &Found,
                  const Labels &Words) {
  const std::string Who = ranksText(Facts.SlowRank);
  Wording Text{
      "the other ranks wait here for " + Who,
      "The other ranks typically waited " + durationText(Facts.LagNs) +
          " longer than " + Who + ", most of all in " +
          phraseFor(Facts.Wait, Words) + " at " + Words.place(Facts.Wait) + ".",
      "Share the work more evenly among the ranks. If " + Who +
          " has no more than the others, look at its host and its GPU."};
  if (const auto &Cause = Facts.Cause) {
    Text.Summary = "the other ranks wait for " + Who +
                   ", which takes longer in " +
                   (Cause->Until ? "the host code after this line"
                                 : phraseFor(Found.Of, Words));
    Text.Evidence =
        "It took " + durationText(Cause->OwnNs) +
        (Cause->Until ? " from here to " + Words.place(*Cause->Until)
                      : " here") +
        ", and the others " + durationText(Cause->UsualNs) + ". " +
        Text.Evidence;
  }
  if (!Facts.NearlyAsSlow.empty())
    Text.Evidence +=
        " They wait nearly as long for " + ranksText(Facts.NearlyAsSlow) + ".";
  return Text;
}

Wording wordingOf(const evidence::LateSender &Facts, const Finding &Found,
                  const Labels &Words) {
  return {
      ranksText(Facts.SendingRank) + " comes late to this " + Found.Of.Api +
          ", and " + ranksText(Facts.ReceivingRank) + " waits for it",
      "The receiver spent " + durationText(Facts.WaitNs) + " in " +
          Facts.Receive->Api + " at " + Words.place(*Facts.Receive) +
          " before the messages were sent. All ranks together lost " +
          durationText(Found.AtStakeNs) + " there, in " +
          countOf(Facts.Calls, "call", "calls") + ".",
      "Send as soon as the data is ready, ahead of other work; or start the "
      "receive with MPI_Irecv, and do other work before waiting for it."};
}

Wording wordingOf(const evidence::SharedGpu &Facts, const Finding &Found,
                  const Labels &) {
  const Device &On = *Found.Of.OnDevice;
  return {ranksText(Facts.Ranks) + " share one GPU",
          "They take turns on the " + On.Name + " of " + On.Host +
              ", where the busiest waits for up to " +
              durationText(Found.AtStakeNs) + " of the others' work." +
              (Facts.OtherSharedGpus
                   ? " " +
                         countOf(Facts.OtherSharedGpus, "other GPU is",
                                 "other GPUs are") +
                         " shared too."
                   : ""),
          "Choose each rank's device by its number on its host, or start as "
          "many ranks as there are GPUs. If they have to share, NVIDIA's MPS "
          "lets their kernels overlap."};
}

Wording wordingOf(const evidence::StagedPeerCopy &Facts, const Finding &Found,
                  const Labels &) {
  return {"this copy between GPUs goes through the host's memory",
          bytesText(Facts.Bytes) + " went to the host and on from there, in " +
              durationText(Found.AtStakeNs) + ".",
          "Where cudaDeviceCanAccessPeer allows it, call "
          "cudaDeviceEnablePeerAccess first."};
}

} // namespace gpuinstr
