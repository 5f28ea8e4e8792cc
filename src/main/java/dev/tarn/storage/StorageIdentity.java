package dev.tarn.storage;

import org.jspecify.annotations.Nullable;

/** Who Tarn is when it reaches a bucket. */
public sealed interface StorageIdentity {
  /**
   * The server itself.
   *
   * @param impersonated a Google service account or an AWS role to act as, or null
   */
  record Server(@Nullable String impersonated) implements StorageIdentity {}

  /** The caller, by their own Google token. */
  record EndUser(String member, String token) implements StorageIdentity {
    @Override
    public String toString() {
      return member;
    }
  }

  /** No credential at all, which is enough to learn whether a bucket exists. */
  record Anonymous() implements StorageIdentity {}
}
