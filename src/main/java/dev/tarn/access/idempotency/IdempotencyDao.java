package dev.tarn.access.idempotency;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import dev.tarn.access.Caller;
import dev.tarn.access.Caller.RetryKey;
import java.time.Duration;
import java.util.Optional;
import org.apache.iceberg.exceptions.RESTException;
import org.jdbi.v3.core.Handle;

/**
 * The SQL of idempotency records, which hold the outcome of each request that carried a key. Their
 * table is named {@code receipt}.
 */
public final class IdempotencyDao {
  /** How long a client may go on resending a key. Its record is kept for much longer. */
  public static final Duration KEY_LIFETIME = Duration.ofHours(1);

  public static final int APPLIED = 200;

  /**
   * A request's final result.
   *
   * @param outcome for an applied request, what its reply can be rebuilt from; else the error's
   *     body
   */
  public record IdempotencyRecord(HashCode fingerprint, int status, String outcome) {}

  /** Rolls back a transaction whose key has already been recorded. */
  public static final class AlreadyAnswered extends RESTException {
    AlreadyAnswered() {
      super("The request has been answered before");
    }
  }

  private IdempotencyDao() {}

  /**
   * Records, in the change's own transaction, that its request is applied. A concurrent resend
   * blocks here until that transaction ends.
   */
  public static void claim(Handle sql, Caller caller, String outcome) {
    if (caller.retryKey() != null && !insert(sql, caller, APPLIED, outcome)) {
      throw new AlreadyAnswered();
    }
  }

  /** Returns false if the key has already been recorded. */
  public static boolean insert(Handle sql, Caller caller, int status, String outcome) {
    RetryKey key = requireNonNull(caller.retryKey());
    return sql.execute(
            "insert into receipt (member, key, fingerprint, status, outcome) values (?, ?, ?, ?, ?) on conflict do nothing",
            caller.member(),
            key.key(),
            key.fingerprint().asBytes(),
            status,
            outcome)
        == 1;
  }

  public static Optional<IdempotencyRecord> find(Handle sql, Caller caller) {
    return sql.select(
            "select * from receipt where member = ? and key = ?",
            caller.member(),
            requireNonNull(caller.retryKey()).key())
        .mapTo(IdempotencyRecord.class)
        .findOne();
  }

  public static int expire(Handle sql) {
    return sql.execute(
        """
        delete from receipt where (member, key) in (
          select member, key from receipt where created_at < now() - interval '6 hours' limit 5000 for update skip locked)
        """);
  }
}
