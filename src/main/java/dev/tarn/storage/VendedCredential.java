package dev.tarn.storage;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * A storage credential for one table, as Iceberg's clients take it.
 *
 * @param prefix what all of the table's locations start with
 * @param config the credential itself
 * @param refreshEndpointKey the property under which the client looks for a refresh URL
 */
public record VendedCredential(
    String prefix, Map<String, String> config, String refreshEndpointKey, Instant expires) {
  /** Clients refresh five minutes before expiry, and would spin on tokens that end sooner. */
  public static final Duration MINIMUM_LIFE = Duration.ofMinutes(15);

  @Override
  public String toString() {
    return "credential for " + prefix;
  }
}
