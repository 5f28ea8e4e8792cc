package dev.tarn.access.identity;

import com.google.common.hash.HashCode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The SQL of service accounts and their tokens. It sees hashes only. */
final class ServiceAccountDao {
  /**
   * A secret, or an access token that was issued for one.
   *
   * @param expires null for the secret itself
   */
  record Credential(String account, HashCode secret, @Nullable Instant expires) {}

  private ServiceAccountDao() {}

  static boolean insert(Handle sql, String id, HashCode secret) {
    return sql.execute(
            "insert into service_account (id, secret_sha256) values (?, ?) on conflict (id) do nothing",
            id,
            secret.asBytes())
        == 1;
  }

  static List<ServiceAccounts.Account> list(Handle sql) {
    return sql.select(
            "select id, created_at as created, rotated_at as rotated from service_account order by id")
        .mapTo(ServiceAccounts.Account.class)
        .list();
  }

  static boolean rotate(Handle sql, String id, HashCode secret) {
    return sql.execute(
            "update service_account set secret_sha256 = ?, rotated_at = now() where id = ?",
            secret.asBytes(),
            id)
        == 1;
  }

  static boolean delete(Handle sql, String id) {
    return sql.execute("delete from service_account where id = ?", id) == 1;
  }

  static Optional<Credential> find(Handle sql, HashCode hash) {
    return sql.createQuery(
            """
            select id as account, secret_sha256 as secret, null::timestamptz as expires from service_account where secret_sha256 = :hash
            union all
            select id, secret_sha256, expires_at from access_token join service_account using (secret_sha256) where sha256 = :hash
            """)
        .bind("hash", hash.asBytes())
        .mapTo(Credential.class)
        .findOne();
  }

  static void insertToken(Handle sql, HashCode token, HashCode secret, Instant expires) {
    sql.execute(
        "insert into access_token (sha256, secret_sha256, expires_at) values (?, ?, ?)",
        token.asBytes(),
        secret.asBytes(),
        expires.atOffset(ZoneOffset.UTC));
  }

  static int deleteExpiredTokens(Handle sql) {
    return sql.execute(
        """
        delete from access_token where sha256 in (
          select sha256 from access_token where expires_at < now() limit 5000 for update skip locked)
        """);
  }
}
