package dev.tarn.feed.webhook;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A webhook as the API shows it.
 *
 * @param secret only in the answer that creates or rotates it
 */
public record WebhookInfo(
    UUID id,
    String url,
    List<String> namespace,
    String creator,
    Instant createTime,
    @Nullable String secret,
    Status status) {

  /** Whether events are getting through. */
  public enum State {
    ACTIVE,
    /** The last try failed. */
    RETRYING,
    /** The database is not activated. */
    PAUSED,
    /** The creator holds no role in the catalog, so every change is hidden. */
    NO_ACCESS
  }

  /**
   * How delivery is going.
   *
   * @param cursor what follows it in the feed has yet to be delivered
   * @param failures how many tries in a row have failed
   * @param missedUntil changes up to this time expired before they could be delivered
   */
  public record Status(
      State state,
      String cursor,
      @Nullable Instant lastDeliveryTime,
      int failures,
      @Nullable String lastError,
      @Nullable Instant nextAttemptTime,
      @Nullable Instant missedUntil) {}
}
