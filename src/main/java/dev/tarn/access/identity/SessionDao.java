package dev.tarn.access.identity;

import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * The SQL of console sessions and sign-in links. It stores only hashes of their keys, and only
 * encrypted tokens.
 */
final class SessionDao {
  /** A link's key is never accepted as a session's, so that a link works only once. */
  enum Kind {
    SESSION,
    LINK
  }

  private static final int MAX_PER_MEMBER = 100;

  private SessionDao() {}

  /** Also deletes the member's oldest sessions, so that nobody can fill the table. */
  static Instant insert(
      Handle sql, Kind kind, HashCode key, String member, String proof, Duration lifetime) {
    sql.execute(
        """
        delete from console_session where key_sha256 in (
          select key_sha256 from console_session where member = ? and kind = ?
          order by expires_at desc offset ? for update skip locked)
        """,
        member,
        kind,
        MAX_PER_MEMBER - 1);
    return sql.select(
            "insert into console_session values (?, ?, ?, ?, now() + ? * interval '1 second') returning expires_at",
            key.asBytes(),
            kind,
            member,
            proof,
            lifetime.toSeconds())
        .mapTo(Instant.class)
        .one();
  }

  static Optional<String> find(Handle sql, Kind kind, HashCode key) {
    return sql.select(
            "select proof from console_session where key_sha256 = ? and kind = ? and expires_at > now()",
            key.asBytes(),
            kind)
        .mapTo(String.class)
        .findOne();
  }

  static boolean delete(Handle sql, Kind kind, HashCode key) {
    return sql.execute(
            "delete from console_session where key_sha256 = ? and kind = ?", key.asBytes(), kind)
        == 1;
  }

  static int deleteExpired(Handle sql) {
    return sql.execute(
        """
        delete from console_session where key_sha256 in (
          select key_sha256 from console_session where expires_at < now() limit 5000 for update skip locked)
        """);
  }
}
