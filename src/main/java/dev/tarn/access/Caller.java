package dev.tarn.access;

import com.google.common.hash.HashCode;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who is making a request. Signing in grants nothing by itself.
 *
 * @param member the caller's name in messages and in the audit trail
 * @param memberships every name under which a policy can grant them a role
 * @param googleToken the caller's own Google access token, if they signed in with one
 * @param requestId empty for background work
 * @param retryKey set if the request may be sent again, and must then not be applied again
 */
public record Caller(
    String member,
    Set<String> memberships,
    @Nullable String googleToken,
    String requestId,
    @Nullable RetryKey retryKey) {
  /** The holder of the token in the data folder, who may do everything. */
  public static final Caller ADMINISTRATOR = new Caller("administrator", Set.of(), null);

  /** The server's own background work. */
  public static final Caller TARN = new Caller("tarn", Set.of(), null);

  /** A request's Idempotency-Key, and the hash of the request that it was sent with. */
  public record RetryKey(UUID key, HashCode fingerprint) {}

  public Caller(String member, Set<String> memberships, @Nullable String googleToken) {
    this(member, memberships, googleToken, "", null);
  }

  public Caller inRequest(String id, @Nullable RetryKey key) {
    return new Caller(member, memberships, googleToken, id, key);
  }

  /**
   * Nobody can sign in under the name of the administrator or of Tarn, because every other member's
   * name contains a colon.
   */
  public boolean isAdministrator() {
    return member.equals(ADMINISTRATOR.member) || member.equals(TARN.member);
  }

  @Override
  public String toString() {
    return member;
  }
}
