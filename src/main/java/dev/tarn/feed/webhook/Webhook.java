package dev.tarn.feed.webhook;

import com.google.common.net.HostAndPort;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.remote.AddressGuard;
import dev.tarn.catalog.remote.Secret;
import dev.tarn.jobs.Job;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A receiver of a catalog's changes, as it is stored.
 *
 * @param namespace by name, so that it covers one that is dropped and made again; empty for all
 * @param creator whose grants decide what is delivered
 * @param position the log has been dealt with up to here
 * @param missedUntil changes up to this time expired before they could be delivered
 */
record Webhook(
    UUID id,
    Catalog catalog,
    List<String> namespace,
    URI url,
    Secret.Sealed secret,
    Caller creator,
    Instant created,
    long position,
    @Nullable Instant lastDelivery,
    @Nullable Instant missedUntil) {
  static final String JOB_KIND = "webhook";

  /**
   * The queue shares its workers out by a job's catalog. With the webhook's own id in that place,
   * it has a worker to itself, and waits for no other receiver.
   */
  static Job job(UUID id) {
    return new Job(JOB_KIND, id, id);
  }

  String resourceName() {
    return catalog.name() + "/webhooks/" + id;
  }

  /** All of the URL that logs and errors may show. Some receivers take a secret in the rest. */
  HostAndPort host() {
    return AddressGuard.hostOf(url);
  }
}
